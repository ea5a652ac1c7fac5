#include "provider/model/cluster_state.h"

#include <algorithm>
#include <set>

#include "provider/model/kube/pod_requests.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

Selections SelectionsIn(const base::Json& spec) {
  Selections selected;
  for (const auto& label : spec["nodeSelector"].StringMap()) selected.emplace_back(label);
  const base::Json required =
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  for (const base::Json& term : required["nodeSelectorTerms"].Items()) {
    for (const base::Json& one : term["matchExpressions"].Items())
      AddSelections(one["key"].String(), one["operator"].String(), one["values"].Strings(),
                    selected);
  }
  return selected;
}

bool MayBeZonal(const base::Json& spec, const Selections& selected) {
  const auto is_zone = [](const std::string& key) {
    return key == kZoneLabel || key == kOldZoneLabel;
  };
  const auto is_claim = [](const base::Json& volume) {
    return volume["persistentVolumeClaim"].present();
  };
  const auto spreads = [&](const base::Json& spread) {
    return is_zone(spread["topologyKey"].String()) &&
           spread["whenUnsatisfiable"].String() == "DoNotSchedule";
  };
  return std::ranges::any_of(selected, is_zone, &Selections::value_type::first) ||
         std::ranges::any_of(spec["volumes"].Items(), is_claim) ||
         std::ranges::any_of(spec["topologySpreadConstraints"].Items(), spreads);
}

}  // namespace

Pod Pod::From(const base::Json& json) {
  const auto amounts_in = [](const base::Json& map) { return ParseAmounts(map.StringMap()); };
  const base::Json spec = json["spec"];
  Pod pod{spec["nodeName"].String(), EffectiveRequestsIn(spec, amounts_in)};
  if (!pod.node.empty()) return pod;
  pod.selected = SelectionsIn(spec);
  pod.zonal = MayBeZonal(spec, pod.selected);
  return pod;
}

PendingPods PendingPods::Among(const Objects<Pod>& pods) {
  PendingPods pending;
  std::set<Selections::value_type> selected;
  for (const auto& pod : pods) {
    if (!pod->node.empty()) continue;
    pending.pods.push_back(pod);
    selected.insert(pod->selected.begin(), pod->selected.end());
    pending.zonal |= pod->zonal;
  }
  pending.selected.assign(selected.begin(), selected.end());
  return pending;
}

}  // namespace provider
