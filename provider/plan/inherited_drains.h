// The drains that the autoscaler began before this process first served it. It counts a drain under
// the node's group, and a deletion that succeeds is taken off the group that the node is in by
// then. If the two differ, it counts the drain for ever, and may begin no other. Which group an
// earlier process showed is not known, but a deletion that fails is always taken off the right one.
// Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "provider/model/matched_nodes.h"

namespace provider {

class InheritedDrains {
 public:
  // In each loop in which the Nodes can be read.
  void OnLoop(const MatchedNodes& nodes);

  // Whether the machine's deletion may end such a drain. It is true only once, since the autoscaler
  // then begins anew. `nodes` is null while they cannot be read.
  bool Refuses(const InstanceId& machine, const MatchedNodes* nodes);

 private:
  // The value of each deletion taint in the first such loop. A later drain has another.
  std::optional<std::map<InstanceId, std::string>> at_first_loop_;
  std::set<InstanceId> refused_;
};

}  // namespace provider
