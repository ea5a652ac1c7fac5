// The pools and the Nodes as a loop of the autoscaler begins, and what follows for one node. Value
// types and pure functions.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <unordered_map>

#include "provider/model/matched_nodes.h"
#include "provider/replacement/proposal.h"

namespace provider {

struct Situation {
  // Null if it has gone.
  const GroupView* Group(const GroupId& id) const;
  // Null if it has none, or they cannot be read.
  const Node* NodeOf(const InstanceId& machine) const {
    return nodes ? nodes->Of(machine) : nullptr;
  }

  FleetSnapshot fleet;
  // Null while they cannot be read.
  std::shared_ptr<const MatchedNodes> nodes;
  // Machines whose Nodes are yet to be Ready, with their devices.
  std::set<InstanceId> arriving;
  absl::Time now;
  absl::Time wall_now;
};

// Finds a machine whichever group has it now.
class MachineIndex {
 public:
  explicit MachineIndex(const FleetSnapshot& fleet);

  // Null once it is terminating.
  const GroupMachine* FindLive(const InstanceId& machine) const;

 private:
  std::unordered_map<absl::string_view, GroupMachine, absl::Hash<absl::string_view>> machines_;
};

// Whether the node is to go for that reason. Any node may go for a saving.
bool Applies(Cause cause, const Node& node, const GroupMachine& match, const ReplacePolicy& policy,
             absl::Time wall_now);

}  // namespace provider
