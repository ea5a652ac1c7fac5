#include "provider/plan/inherited_drains.h"

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// The autoscaler gives its taint the time as a value. Empty if it is not draining the node.
std::string DrainBegan(const Node* node) {
  if (node == nullptr) return "";
  const auto taint = std::ranges::find(node->taints, kDeletionTaint, &Node::Taint::key);
  return taint == node->taints.end() ? "" : taint->value;
}

}  // namespace

void InheritedDrains::OnLoop(const MatchedNodes& nodes) {
  if (at_first_loop_) return;
  at_first_loop_.emplace();
  for (const auto& [node, match] : nodes.all) {
    const std::string began = DrainBegan(node.get());
    if (match.machine != nullptr && !began.empty())
      at_first_loop_->emplace(match.machine->id, began);
  }
}

bool InheritedDrains::Refuses(const InstanceId& machine, const MatchedNodes* nodes) {
  const std::string began = nodes != nullptr ? DrainBegan(nodes->Of(machine)) : "";
  bool inherited = nodes == nullptr || !began.empty();
  if (at_first_loop_) {
    const auto first = at_first_loop_->find(machine);
    inherited = first != at_first_loop_->end() && (nodes == nullptr || first->second == began);
  }
  return inherited && refused_.insert(machine).second;
}

}  // namespace provider
