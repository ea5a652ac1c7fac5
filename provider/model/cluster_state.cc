#include "provider/model/cluster_state.h"

#include <algorithm>
#include <set>

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

bool IsZone(const std::string& key) { return key == kZoneLabel || key == kOldZoneLabel; }

}  // namespace

PendingPods PendingPods::Among(const Objects<Pod>& pods, Objects<Pod> more) {
  PendingPods pending{std::move(more)};
  std::ranges::copy_if(pods, std::back_inserter(pending.pods),
                       [](const auto& pod) { return pod->node.empty(); });
  std::set<const PodRules*> kinds;
  for (const auto& pod : pending.pods) {
    kinds.insert(pod->rules.get());
    pending.zonal |= !pod->claims.empty();
  }
  std::set<Selections::value_type> selected;
  for (const PodRules* rules : kinds) {
    std::ranges::move(rules->nodes.Selected(), std::inserter(selected, selected.end()));
    if (std::ranges::count(rules->affinity, kComputeClusterLabel, &AffinityTerm::topology_key) > 0)
      selected.emplace(kComputeClusterLabel, "");
    pending.zonal |= std::ranges::any_of(rules->spreads, IsZone, &SpreadConstraint::topology_key);
  }
  pending.selected.assign(selected.begin(), selected.end());
  pending.zonal |= std::ranges::any_of(selected, IsZone, &Selections::value_type::first);
  return pending;
}

}  // namespace provider
