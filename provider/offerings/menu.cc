#include "provider/offerings/menu.h"

#include <tuple>

namespace provider {
namespace {

// Each failed launch costs the pending pods a minute or so. After this many, the other preemptible
// machines of the family are taken to have run out too.
constexpr size_t kPreemptibleLinesTried = 3;

// The family, the shape, the domain, and whether it is preemptible.
using LineKey = std::tuple<std::string, std::string, std::string, bool>;

std::optional<LineKey> KeyOf(const GroupView& group) {
  const std::optional<LaunchSpec>& spec = group.profile->launch_spec;
  if (group.gone || group.family.empty() || !spec || spec->placements.size() != 1)
    return std::nullopt;
  return LineKey(group.family, spec->shape.name, spec->placements[0].availability_domain,
                 spec->placements[0].preemptible);
}

// What holds for one size holds for the larger ones.
void Narrow(MenuLine& line, const GroupView& member, const Offering& offering) {
  const double cpus = member.profile->usage.cpu;
  if (offering.availability.level == Availability::Level::kShort)
    line.most_cpus = std::min(line.most_cpus, cpus - 1);
  absl::Time& last_short = line.offering.availability.last_short;
  last_short = std::max(last_short, offering.availability.last_short);
}

void SpreadPreemptibleShortage(Menu& menu) {
  std::map<std::string, std::vector<absl::Time>> short_since;
  std::map<std::string, size_t> short_now;
  for (const MenuLine& line : menu) {
    if (!line.placement().preemptible) continue;
    short_since[line.sample->family].push_back(line.offering.availability.last_short);
    short_now[line.sample->family] += line.most_cpus < line.sample->profile->usage.cpu ? 1 : 0;
  }
  for (auto& [family, times] : short_since) std::ranges::sort(times, std::greater());
  for (MenuLine& line : menu) {
    const std::vector<absl::Time>& times = short_since[line.sample->family];
    if (!line.placement().preemptible || times.size() < kPreemptibleLinesTried) continue;
    absl::Time& last_short = line.offering.availability.last_short;
    last_short = std::max(last_short, times[kPreemptibleLinesTried - 1]);
    if (short_now[line.sample->family] >= kPreemptibleLinesTried) line.most_cpus = 0;
  }
}

}  // namespace

const std::string& MenuLine::LabelOf(const char* key) const {
  static const std::string none;
  const auto found = node().labels.find(key);
  return found == node().labels.end() ? none : found->second;
}

NodeTemplate MenuLine::TemplateOf(const MenuSize& size) const {
  NodeTemplate sized = node();
  sized.capacity = size.node->capacity;
  sized.allocatable = size.node->allocatable;
  return sized;
}

void Stock(Menu& menu, const GroupViews& pools, const Offerings& offerings) {
  std::map<std::optional<LineKey>, MenuLine*> lines;
  for (MenuLine& line : menu) {
    lines[KeyOf(*line.sample)] = &line;
    line.offering = offerings.at(line.sample->id);
    if (const auto room = std::exchange(line.offering.room, {}).headroom)
      line.most_cpus = room->machines * line.sample->profile->usage.cpu;
    if (line.sample->limits.paused) line.most_cpus = 0;
    Narrow(line, *line.sample, line.offering);
  }
  std::map<std::pair<std::string, std::string>, double> cpus_in_domain;
  for (const auto& pool : pools) {
    const std::optional<LineKey> key = KeyOf(*pool);
    if (!key || !lines.contains(key)) continue;
    Narrow(*lines.at(key), *pool, offerings.at(pool->id));
    cpus_in_domain[{pool->family, std::get<2>(*key)}] += pool->target * pool->profile->usage.cpu;
  }
  SpreadPreemptibleShortage(menu);
  std::ranges::stable_sort(menu, {}, [&](const MenuLine& line) {
    return std::tuple(-int64_t{line.offering.priority}, line.rate,
                      cpus_in_domain[{line.sample->family, line.placement().availability_domain}]);
  });
}

}  // namespace provider
