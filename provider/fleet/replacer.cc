#include "provider/fleet/replacer.h"

#include <glog/logging.h>

#include "absl/strings/str_cat.h"
#include "provider/replacement/search/cluster_totals.h"
#include "provider/replacement/search/search.h"

namespace provider {
namespace {

// After this an order is owed to OCI.
constexpr absl::Duration kOrderWait = absl::Seconds(4);
// A search is followed by this many times as long a rest, up to kLongestRest. The first part of it
// earns none, so a small cluster is searched in each loop.
constexpr int kRestPerSearch = 200;
constexpr absl::Duration kSearchWithoutRest = absl::Milliseconds(50);
// A search may have been slow only because the process was stalled.
constexpr absl::Duration kLongestRest = absl::Minutes(1);
// The watches begin only when they are needed, and take a moment.
constexpr absl::Duration kWarnOfWatchesAfter = absl::Seconds(30);

}  // namespace

absl::StatusOr<SearchInputs> GatherSearchInputs(const Config& config, const Cluster& cluster,
                                                Fleet& fleet) {
  ASSIGN_OR_RETURN(Workloads workloads, cluster.CurrentWorkloads());
  std::shared_ptr<const MatchedNodes> nodes = fleet.MatchNodes();
  if (!nodes) return absl::UnavailableError("the Nodes cannot be read");
  SearchInputs inputs = fleet.planner().InputsForSearch(std::move(nodes));
  inputs.workloads = std::move(workloads);
  inputs.autoscaler = config.settings.autoscaler;
  inputs.prices = config.catalog.prices;
  return inputs;
}

bool IsReplacing(const Fleet& fleet) {
  return std::ranges::any_of(fleet.snapshot().Groups(), [](const auto& group) {
    return !group->gone && group->profile->replace;
  });
}

absl::Status Replacer::Place(const Replacement::Order& order) {
  const std::shared_ptr<const GroupView> group = fleet_.snapshot().Group(order.group);
  // The autoscaler may have bought nodes since the search.
  if (order.count > 0 && group && group->profile->node.ok()) {
    const std::string limit =
        ClusterTotals({fleet_.snapshot().Read(), fleet_.MatchNodes()})
            .Exceeded(config_.settings.autoscaler, *group->profile->node, order.count);
    if (!limit.empty()) return absl::OutOfRangeError("that would pass the autoscaler's " + limit);
  }
  return fleet_.Order(order, clock_.Now() + kOrderWait);
}

void Replacer::Step() {
  Planner& planner = fleet_.planner();
  if (const int64_t loops = planner.loops(); std::exchange(loops_, loops) == loops) return;
  for (const auto& [mark, order] :
       planner.WithReplacements(std::mem_fn(&Replacements::TakeOrders))) {
    const absl::Status answer = Place(order);
    if (order.count > 0)
      planner.WithReplacements([&, &own = mark, &group = order.group](Replacements& all) {
        all.OnPurchase(own, group, answer, clock_.Now());
      });
  }

  const absl::Time start = clock_.Now();
  const bool replacing = IsReplacing(fleet_);
  const bool propose = start >= next_search_;
  if (replacing && !propose &&
      planner.WithReplacements([](const Replacements& all) { return all.under_way().empty(); }))
    return;
  const absl::StatusOr<SearchInputs> inputs =
      replacing ? GatherSearchInputs(config_, cluster_, fleet_) : absl::CancelledError();
  unreadable_since_ =
      replacing && !inputs.ok() ? std::min(unreadable_since_, start) : absl::InfiniteFuture();
  const bool denied = absl::IsPermissionDenied(inputs.status());
  fleet_.warnings().Set("replacing",
                        denied || start - unreadable_since_ > kWarnOfWatchesAfter
                            ? absl::StrCat("no node is replaced: ", inputs.status().message(),
                                           denied ? "; allow list and watch on them" : "")
                            : "");
  SearchResult result = inputs.ok()
                            ? Search(*inputs, propose)
                            : SearchResult{.proposals = std::make_shared<std::vector<Proposal>>()};
  planner.WithReplacements([&](Replacements& all) { all.SetSearchResult(std::move(result)); });
  if (!propose || !inputs.ok()) return;
  const absl::Duration taken = clock_.Now() - start;
  VLOG(1) << "searched for replacements in " << taken;
  next_search_ = start + std::min(kRestPerSearch * (taken - kSearchWithoutRest), kLongestRest);
}

}  // namespace provider
