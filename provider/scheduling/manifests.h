// What Kubernetes objects say of where a pod can run, whether they come from a file or from the API
// server. Value types.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "provider/model/kube/object_name.h"
#include "provider/model/kube/quantity.h"
#include "provider/model/kube/selector.h"

namespace provider {

struct VolumeClaim {
  // The PersistentVolume, once it is bound.
  std::string volume;
  // Empty for the default one.
  std::optional<std::string> storage_class;
};

struct StorageClass {
  bool is_default = false;
  // Its volumes are made where the first pod goes.
  bool waits_for_pod = false;
  std::optional<NodeSelector> topologies;
};

// A Pod, or the pod that a workload makes.
struct PodSpec {
  std::string kind;
  ObjectName name;
  // It is in the cluster now, so its claims have had their chance to be bound.
  bool is_live = false;
  Resources requests;
  Labels node_selector;
  std::optional<NodeSelector> affinity;
  std::vector<Toleration> tolerations;
  // PersistentVolumeClaims, by name.
  std::vector<std::string> claims;
  // Those that are made for each pod.
  std::map<std::string, VolumeClaim> claim_templates;
  std::string node_name;
  std::vector<std::string> scheduling_gates;
  // The API server fills the number in from the class.
  std::optional<int> priority;
  std::string priority_class;
  // The rules that it uses, of those that we do not check.
  std::vector<std::string> unchecked;
};

struct Manifests {
  std::string default_namespace = "default";
  std::vector<PodSpec> pods;
  // These two by "namespace/name".
  std::map<std::string, PodSpec> daemon_sets;
  std::map<std::string, VolumeClaim> claims;
  // Where each PersistentVolume can be attached. It must meet all of them.
  std::map<std::string, std::vector<NodeSelector>> volumes;
  std::map<std::string, StorageClass> storage_classes;
  std::map<std::string, int> priority_classes;
};

}  // namespace provider
