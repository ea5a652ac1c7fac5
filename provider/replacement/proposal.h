// Nodes that might be replaced, and by what. Value types.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "provider/model/event.h"
#include "provider/model/group_view.h"

namespace provider {

// The most pressing first. An unhealthy node is not ready. One with an unhealthy GPU is, and so is
// drained like any other.
enum class Cause { kUnhealthy, kUnhealthyGpu, kOutdated, kOld, kCheaper };
inline constexpr Cause kCauses[] = {Cause::kUnhealthy, Cause::kUnhealthyGpu, Cause::kOutdated,
                                    Cause::kOld, Cause::kCheaper};

// As output spells it.
const char* NameOf(Cause cause);

struct OldNode {
  InstanceId machine;
  std::string name;
};

struct Purchase {
  GroupId group;
  std::string name;
  int count = 0;
};

struct Proposal {
  // The event's machine is that of the first node.
  event::Move AsEvent(event::Move::Stage stage) const;

  int CountBoughtIn(const GroupId& to) const;

  Cause cause = Cause::kOutdated;
  // Never empty. They are drained in this order.
  std::vector<OldNode> old;
  // Of the first one's pool. The policy is never null.
  GroupId group;
  std::string pool_name;
  std::string scope;
  std::shared_ptr<const ReplacePolicy> policy;

  // Each is of another group.
  std::vector<Purchase> purchases;
  // Empty without prices.
  std::optional<double> hourly_saving;
  int pods = 0;
  // Unless it is empty, it cannot be done, and the three above may not have been worked out.
  std::string obstacle;
  // Nor have they for one that has many ahead of it.
  bool queued = false;
  // What it waits for. Empty if only its reason has yet to last.
  std::string wait;
};

// Nodes share a budget if this is the same for their pools.
std::string ScopeOf(const GroupView& group, const ReplacePolicy& policy);

}  // namespace provider
