#include "provider/model/workloads.h"

#include "absl/strings/str_split.h"
#include "provider/model/kube/object_name.h"
#include "provider/model/kube/well_known.h"
#include "provider/model/pod_reader.h"

namespace provider {
namespace {

ObjectName NameIn(const base::Json& object) {
  return {object["metadata"]["namespace"].String(), object["metadata"]["name"].String()};
}

}  // namespace

DaemonSet DaemonSet::From(const base::Json& json) {
  return {PodRulesIn(json["spec"]["template"], NameIn(json).in_namespace)};
}

DisruptionBudget DisruptionBudget::From(const base::Json& json) {
  const ObjectName name = NameIn(json);
  // The API server evicts nothing until the controller has seen the budget as it is.
  const bool seen =
      json["status"]["observedGeneration"].Number() >= json["metadata"]["generation"].Number();
  return {KeyOf(name),
          {{name.in_namespace}, LabelSelectorIn(json["spec"]["selector"])},
          seen ? json["status"]["disruptionsAllowed"].Count().value_or(0) : 0};
}

PersistentVolumeClaim PersistentVolumeClaim::From(const base::Json& json) {
  return {KeyOf(NameIn(json)), json["spec"]["volumeName"].String()};
}

PersistentVolume PersistentVolume::From(const base::Json& json) {
  PersistentVolume volume{NameIn(json).name};
  if (auto affinity = NodeSelectorIn(json["spec"]["nodeAffinity"]["required"]))
    volume.places.push_back(*std::move(affinity));
  // Older volumes name their zones in a label, of either spelling.
  for (const char* key : {kZoneLabel, kOldZoneLabel}) {
    const base::Json label = json["metadata"]["labels"][key];
    if (!label.present()) continue;
    const std::vector<std::string> zones = absl::StrSplit(label.String(), "__");
    volume.places.push_back(
        {{Requirement{kZoneLabel, "In", zones}}, {Requirement{kOldZoneLabel, "In", zones}}});
  }
  return volume;
}

}  // namespace provider
