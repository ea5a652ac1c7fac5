// The cluster's Nodes at one moment, each with its machine. Value type.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "absl/hash/hash.h"
#include "provider/model/group_view.h"
#include "provider/model/node.h"

namespace provider {

struct MatchedNode {
  std::shared_ptr<const Node> node;
  // Its machine is null if the Node is none of ours, or another Node has a better claim.
  GroupMachine match;
};

struct MatchedNodes {
  // Null if the machine has none.
  const Node* Of(const InstanceId& machine) const {
    const auto found = by_machine.find(machine.str());
    return found == by_machine.end() ? nullptr : found->second;
  }

  std::vector<const Node*> Nodes() const {
    std::vector<const Node*> nodes;
    nodes.reserve(all.size());
    for (const MatchedNode& one : all) nodes.push_back(one.node.get());
    return nodes;
  }

  std::vector<MatchedNode> all;
  // Points into `all`.
  std::unordered_map<absl::string_view, const Node*, absl::Hash<absl::string_view>> by_machine;
};

}  // namespace provider
