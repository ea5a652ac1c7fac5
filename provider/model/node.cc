#include "provider/model/node.h"

#include <algorithm>

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

Node::SetByOthers ReadManagedFields(const std::vector<base::Json>& entries) {
  Node::SetByOthers set;
  // It has other names in k3s and RKE2, so it is known by what it sets.
  std::set<std::string> kubelet;
  for (const base::Json& entry : entries) {
    if (entry["fieldsV1"]["f:metadata"]["f:labels"]["f:kubernetes.io/hostname"].present())
      kubelet.insert(entry["manager"].String());
  }
  for (const base::Json& entry : entries) {
    const std::string manager = entry["manager"].String();
    if (kubelet.empty() || kubelet.contains(manager)) continue;
    const auto add = [](const base::Json& fields, std::set<std::string>& keys) {
      for (const auto& [field, value] : fields.Members()) {
        if (field.starts_with("f:")) keys.insert(field.substr(2));
      }
    };
    const base::Json fields = entry["fieldsV1"];
    add(fields["f:metadata"]["f:labels"], set.labels);
    add(fields["f:status"]["f:capacity"], set.resources);
    // Controllers rewrite the whole list whenever they add or remove a taint.
    const bool taints = fields["f:spec"]["f:taints"].present();
    set.taints |= taints;
    if (!manager.starts_with("kubectl")) continue;
    add(fields["f:metadata"]["f:labels"], set.labels_by_hand);
    set.taints_by_hand |= taints;
  }
  return set;
}

}  // namespace

Node Node::From(const base::Json& json) { return NodeReader()(json); }

Node NodeReader::operator()(const base::Json& json) {
  Node node{.name = json["metadata"]["name"].String(),
            .resource_version = json["metadata"]["resourceVersion"].Required().String(),
            .provider_id = json["spec"]["providerID"].String(),
            .labels = base::InternedMap(json["metadata"]["labels"].StringMap(), entries_),
            .annotations = base::InternedMap(json["metadata"]["annotations"].StringMap(), entries_),
            .capacity = base::InternedMap(json["status"]["capacity"].StringMap(), entries_),
            .allocatable = base::InternedMap(json["status"]["allocatable"].StringMap(), entries_)};
  for (const base::Json& taint : json["spec"]["taints"].Items())
    node.taints.push_back({taint["key"].String(), taint["value"].String(), taint["effect"].String(),
                           taint.Serialize()});
  for (const base::Json& address : json["status"]["addresses"].Items())
    node.addresses.push_back(address["address"].String());
  for (const base::Json& condition : json["status"]["conditions"].Items()) {
    const std::string type = condition["type"].String();
    if (type != "Ready" && !IsGpuFault(type)) continue;
    const bool holds = condition["status"].String() == "True";
    const absl::Time since = condition["lastTransitionTime"].Time().value_or(absl::InfinitePast());
    if (type == "Ready") {
      node.ready = holds;
      node.ready_changed = since;
    } else if (holds) {
      node.gpu_faults[type] = since;
    }
  }
  node.cordoned = json["spec"]["unschedulable"].Bool().value_or(false);
  node.created = json["metadata"]["creationTimestamp"].Time().value_or(absl::InfinitePast());
  node.by_others = by_others_.Intern(ReadManagedFields(json["metadata"]["managedFields"].Items()));
  return node;
}

NodeRef Node::Ref() const {
  return {provider_id, name, NodeRef::In(labels), NodeRef::In(annotations)};
}

bool Node::HasTaint(const std::string& key) const {
  return std::ranges::count(taints, key, &Taint::key) > 0;
}

NodeTemplate Node::AsTemplate() const {
  NodeTemplate copy{.labels = labels.ToPlain(), .allocatable = ParseAmounts(allocatable)};
  for (const Taint& taint : taints) copy.taints[{taint.key, taint.effect}] = taint.value;
  return copy;
}

}  // namespace provider
