// The parts of a Node that we read from the API server. Node is a value type; NodeReader is not
// thread-safe.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/interned_map.h"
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

  // By the managed fields: what a client other than the Node's own kubelet has set.
  struct SetByOthers {
    std::set<std::string> labels;
    std::set<std::string> resources;
    bool taints = false;
    // Of those, what kubectl has set.
    std::set<std::string> labels_by_hand;
    bool taints_by_hand = false;

    auto operator<=>(const SetByOthers&) const = default;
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
  base::InternedMap labels;
  base::InternedMap annotations;
  std::vector<Taint> taints;
  base::InternedMap capacity;
  base::InternedMap allocatable;
  std::vector<std::string> addresses;
  bool ready = false;
  // Since when it has been as `ready` says.
  absl::Time ready_changed = absl::InfinitePast();
  // The conditions that show its GPUs to be faulty, and since when each has.
  std::map<std::string, absl::Time> gpu_faults;
  bool cordoned = false;
  absl::Time created = absl::InfinitePast();
  // Never empty.
  base::Boxed<SetByOthers> by_others = SetByOthers();
};

// The Nodes that one reader makes share what they have in common, which is nearly all.
class NodeReader {
 public:
  Node operator()(const base::Json& json);

 private:
  base::InternedMap::Pool entries_;
  base::Interner<Node::SetByOthers> by_others_;
};

}  // namespace provider
