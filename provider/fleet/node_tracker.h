// Finds by address the machines of the Nodes that nothing else identifies. Not thread-safe.
#pragma once

#include "provider/fleet/fleet.h"
#include "provider/model/cluster_state.h"

namespace provider {

class NodeTracker {
 public:
  // OCI is asked for addresses at most once in each `interval`. The references must outlive it.
  NodeTracker(absl::Duration interval, Cloud& cloud, Fleet& fleet, const base::Clock& clock)
      : interval_(interval), cloud_(cloud), fleet_(fleet), clock_(clock) {}

  void Step(const MatchedNodes& nodes);

 private:
  // Without every candidate's addresses, no match is surely the only one.
  absl::Status ReadAddresses(const std::vector<GroupMachine>& candidates);

  const absl::Duration interval_;
  Cloud& cloud_;
  Fleet& fleet_;
  const base::Clock& clock_;
  absl::Time next_search_ = absl::InfinitePast();
  std::map<InstanceId, std::vector<std::string>> addresses_;
  // By Node name.
  std::map<std::string, InstanceId> matches_;
};

}  // namespace provider
