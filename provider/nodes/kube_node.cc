#include "provider/nodes/kube_node.h"

namespace provider {

KubeNode KubeNode::From(const ocisdk::Json& json) {
  KubeNode node{.name = json["metadata"]["name"].String(),
                .resource_version = json["metadata"]["resourceVersion"].Required().String(),
                .provider_id = json["spec"]["providerID"].String(),
                .labels = json["metadata"]["labels"].StringMap(),
                .annotations = json["metadata"]["annotations"].StringMap(),
                .capacity = json["status"]["capacity"].StringMap(),
                .allocatable = json["status"]["allocatable"].StringMap()};
  for (const ocisdk::Json& taint : json["spec"]["taints"].Items())
    node.taints.push_back({taint["key"].String(), taint["value"].String(), taint["effect"].String(),
                           taint.Serialize()});
  for (const ocisdk::Json& address : json["status"]["addresses"].Items())
    node.addresses.push_back(address["address"].String());
  for (const ocisdk::Json& condition : json["status"]["conditions"].Items()) {
    node.ready |= condition["type"].String() == "Ready" && condition["status"].String() == "True";
  }
  return node;
}

NodeRef KubeNode::Ref() const {
  return {provider_id, name, NodeRef::In(labels), NodeRef::In(annotations)};
}

}  // namespace provider
