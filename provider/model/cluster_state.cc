#include "provider/model/cluster_state.h"

#include <algorithm>
#include <set>

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

bool IsZone(const std::string& key) { return key == kZoneLabel || key == kOldZoneLabel; }

}  // namespace

PendingPods PendingPods::Among(const Objects<Pod>& pods) {
  PendingPods pending;
  std::set<const PodRules*> kinds;
  for (const auto& pod : pods) {
    if (!pod->node.empty()) continue;
    pending.pods.push_back(pod);
    kinds.insert(pod->rules.get());
    pending.zonal |= !pod->claims.empty();
  }
  std::set<Selections::value_type> selected;
  for (const PodRules* rules : kinds) {
    std::ranges::move(rules->nodes.Selected(), std::inserter(selected, selected.end()));
    pending.zonal |= std::ranges::any_of(rules->spreads, IsZone, &SpreadConstraint::topology_key);
  }
  pending.selected.assign(selected.begin(), selected.end());
  pending.zonal |= std::ranges::any_of(selected, IsZone, &Selections::value_type::first);
  return pending;
}

}  // namespace provider
