#include "provider/sizing/packing.h"

#include <map>
#include <optional>

namespace provider {
namespace {

constexpr size_t kSizesTried = 32;
// The scheduler spreads pods over several nodes less tightly than they are packed here.
constexpr double kSplitSurcharge = 1.08;

// Each workload's pods are spread evenly among the others', as the scheduler is likely to meet
// them.
std::vector<Bulk> Interleaved(const std::vector<Bulk>& pods) {
  std::map<Bulk, int> kinds;
  for (const Bulk& pod : pods) ++kinds[pod];
  std::multimap<double, Bulk> by_place;
  for (const auto& [kind, count] : kinds) {
    for (int one = 0; one < count; ++one) by_place.emplace((one + 0.5) / count, kind);
  }
  std::vector<Bulk> ordered;
  ordered.reserve(pods.size());
  for (const auto& [place, pod] : by_place) ordered.push_back(pod);
  return ordered;
}

// What each node is left holding.
std::vector<Bulk> FirstFit(const std::vector<Bulk>& pods, const Bulk& room) {
  std::vector<Bulk> nodes;
  // A node that had no room for a pod has none for its twin.
  std::map<Bulk, size_t> first_with_room;
  for (const Bulk& pod : pods) {
    size_t& at = first_with_room[pod];
    while (at < nodes.size() && !room.Holds(nodes[at] + pod)) ++at;
    if (at == nodes.size()) nodes.emplace_back();
    nodes[at] = nodes[at] + pod;
  }
  return nodes;
}

size_t CheapestFor(const Bulk& load, const std::vector<BinSize>& sizes) {
  return static_cast<size_t>(
      std::ranges::find_if(sizes, [&](const BinSize& size) { return size.room.Holds(load); }) -
      sizes.begin());
}

}  // namespace

std::vector<Bins> Pack(const std::vector<Bulk>& pods, const std::vector<BinSize>& sizes) {
  Bulk total;
  Bulk largest;
  for (const Bulk& pod : pods) {
    total = total + pod;
    largest = {std::max(largest.cpu, pod.cpu), std::max(largest.memory, pod.memory), 1};
  }
  // By what they would cost if pods could be cut anywhere.
  std::multimap<double, size_t> promising;
  for (size_t at = 0; at < sizes.size() && !pods.empty(); ++at) {
    if (sizes[at].room.Holds(largest))
      promising.emplace(sizes[at].price * std::max(1.0, total.Over(sizes[at].room)), at);
  }
  const std::vector<Bulk> ordered = Interleaved(pods);
  std::vector<Bins> best;
  std::optional<double> least;
  size_t tried = 0;
  for (const auto& [bound, size] : promising) {
    if (++tried > kSizesTried && size != CheapestFor(total, sizes)) continue;
    const std::vector<Bulk> nodes = FirstFit(ordered, sizes[size].room);
    const int full = static_cast<int>(nodes.size()) - 1;
    const size_t last = std::min(size, CheapestFor(nodes.back(), sizes));
    const double cost =
        (full * sizes[size].price + sizes[last].price) * (full > 0 ? kSplitSurcharge : 1);
    if (least && cost >= *least) continue;
    least = cost;
    best = last == size || full == 0 ? std::vector<Bins>{{last, full + 1}}
                                     : std::vector<Bins>{{size, full}, {last, 1}};
  }
  return best;
}

}  // namespace provider
