// Which of our machines or slots a Node stands for. Pure functions.
#pragma once

#include <vector>

#include "provider/fleet/snapshot.h"
#include "provider/model/node_ref.h"

namespace provider {

// What ties a Node to a machine, weakest first. A mark is the instance-id annotation or its labels.
enum class Proof { kName, kMark, kProviderId };

// The group is null if the Node is none of ours, or might be more than one machine. The machine is
// null for a slot too.
struct NodeMatch : GroupMachine {
  Proof proof = Proof::kName;
  // For a Node that did not match: groups in which its machine may nevertheless be.
  std::vector<GroupId> suspects;
  // The Node has just shown that its machine has another revision than the view gives.
  bool corrects_revision = false;
};

// The pool that its annotations or labels name, if any.
PoolId ClaimedPool(const NodeRef& node);

// `last_match` is the machine that a Node with this provider id matched before, if any.
NodeMatch MatchNode(const NodeRef& node, const InstanceId& last_match, const Snapshot& snapshot);

// The id in the Node's mark, or empty.
std::string MarkedMachine(const NodeRef& node);

}  // namespace provider
