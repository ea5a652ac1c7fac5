// Three groups that hold the nodes of replacements for the whole fleet. None can grow, and their
// options make the autoscaler keep a node, drain it or delete it. Value types and pure functions.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "provider/model/group_view.h"

namespace provider {

enum class Holding {
  // It is never removed.
  kParked,
  // It is drained however full it is, if its pods fit elsewhere.
  kLeaving,
  // It is dead, so it is never drained. It is deleted once Kubernetes has evicted its pods.
  kBroken
};
inline constexpr Holding kHoldings[] = {Holding::kParked, Holding::kLeaving, Holding::kBroken};

struct Held {
  Holding in = Holding::kParked;
  // It is to stay, and counts towards its pool's minimum.
  bool stays = false;
};
using Holdings = std::map<InstanceId, Held>;

const GroupId& GroupIdOf(Holding holding);
// Empty for any other id.
std::optional<Holding> HoldingOf(const GroupId& id);

GroupView HoldingGroup(Holding holding, std::vector<MachineView> machines = {});

// The pool without its held machines, which are added to `held`. A paused pool keeps them all.
std::shared_ptr<const GroupView> WithoutHeld(std::shared_ptr<const GroupView> pool,
                                             const Holdings& holdings,
                                             std::map<Holding, std::vector<MachineView>>& held);

}  // namespace provider
