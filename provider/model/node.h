// The parts of a Node that we read from the API server. Value type.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "provider/model/kube/labels.h"
#include "provider/model/node_ref.h"
#include "provider/model/node_template.h"

namespace provider {

struct Node {
  struct Taint {
    std::string key;
    std::string value;
    std::string effect;
    // The whole of it, to write back unchanged.
    std::string json;
  };

  static Node From(const base::Json& json);
  // As the autoscaler would send it. Borrows from this.
  NodeRef Ref() const;
  // What the autoscaler makes of it as a template, before it takes any taint off.
  NodeTemplate AsTemplate() const;
  bool HasTaint(const std::string& key) const;

  std::string name;
  std::string resource_version;
  std::string provider_id;
  Labels labels;
  std::map<std::string, std::string> annotations;
  std::vector<Taint> taints;
  std::map<std::string, std::string> capacity;
  std::map<std::string, std::string> allocatable;
  std::vector<std::string> addresses;
  bool ready = false;
  // Since when it has been as `ready` says.
  absl::Time ready_changed = absl::InfinitePast();
  // The conditions that show its GPUs to be faulty, and since when each has.
  std::map<std::string, absl::Time> gpu_faults;
  bool cordoned = false;
  absl::Time created = absl::InfinitePast();
  // By the managed fields: what a client other than the Node's own kubelet has set.
  std::set<std::string> labels_by_others;
  std::set<std::string> resources_by_others;
  bool tainted_by_others = false;
  // Of those, what kubectl has set.
  std::set<std::string> labels_by_hand;
  bool tainted_by_hand = false;
};

}  // namespace provider
