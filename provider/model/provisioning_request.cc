#include "provider/model/provisioning_request.h"

#include "provider/model/kube/well_known.h"
#include "provider/model/pod_reader.h"

namespace provider {

ProvisioningRequest ProvisioningRequest::From(const base::Json& json) {
  const base::Json metadata = json["metadata"];
  ProvisioningRequest request{
      .name = {metadata["namespace"].String(), metadata["name"].String()},
      .uid = metadata["uid"].String(),
      .resource_version = metadata["resourceVersion"].String(),
      .created = metadata["creationTimestamp"].Time().value_or(absl::InfinitePast()),
      .provisioning_class = json["spec"]["provisioningClassName"].String()};
  for (const base::Json& set : json["spec"]["podSets"].Items()) {
    // One user's absurd count must not make the whole list unreadable.
    request.pod_sets.push_back(
        {set["podTemplateRef"]["name"].String(),
         static_cast<int>(std::clamp(set["count"].Number().value_or(0), 0.0, 1e9))});
  }
  for (const base::Json& one : json["status"]["conditions"].Items()) {
    request.conditions[one["type"].String()] = {
        one["status"].String() == "True", one["reason"].String(), one["message"].String(),
        one["lastTransitionTime"].Time().value_or(request.created)};
  }
  if (metadata["labels"][kManagedByLabel].String() != kManager) return request;
  for (const base::Json& owner : metadata["ownerReferences"].Items()) {
    if (owner["kind"].String() == "ProvisioningRequest")
      request.attempt_for = owner["uid"].String();
  }
  return request;
}

int64_t ProvisioningRequest::CountPods() const {
  int64_t pods = 0;
  for (const PodSet& set : pod_sets) pods += set.count;
  return pods;
}

PodTemplate PodTemplate::From(const base::Json& json) {
  const base::Json pod = json["template"];
  return {std::make_shared<const Pod>(
              Pod{.name = json["metadata"]["name"].String(),
                  .rules = PodRulesIn(pod, json["metadata"]["namespace"].String()),
                  .labels = pod["metadata"]["labels"].StringMap(),
                  .unschedulable = true}),
          !pod["spec"]["resourceClaims"].Items().empty()};
}

}  // namespace provider
