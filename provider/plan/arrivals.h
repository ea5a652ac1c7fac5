// Follows a pool's new machines until their Nodes have all that the template promised. Meanwhile a
// Ready Node is held: the autoscaler is told that it is in no group. It then counts the machine as
// still coming, and buys no other for the same pods. Time is passed in. Not thread-safe.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/boxed.h"
#include "provider/plan/shortfall.h"

namespace provider {

class Arrivals {
 public:
  // How long a label may take once the Node has its devices.
  static constexpr absl::Duration kLabelWait = absl::Minutes(5);

  // Once for each loop.
  void Step(const GroupView& pool, const Loop& loop);

  // The autoscaler cannot use it yet, and has not given up on it.
  bool IsComing(const InstanceId& machine) const;
  std::set<InstanceId> Coming() const;

  // Some Node may be within its start-up allowance. Unless Nodes are `watched`, one may register
  // unseen.
  bool MayHaveUnreadyNode(bool watched) const;

  // Without the pool's options, the autoscaler would delete a machine that is still in time.
  bool NeedsOwnProvisionTime(const Loop& loop) const;

  std::set<InstanceId> Held() const;

  // Those that should have had a Node by now.
  std::vector<InstanceId> Unregistered() const;

  // Those that have been listed since the last step.
  std::vector<InstanceId> UnseenIn(const GroupView& pool) const;

  const Shortfall& withheld() const { return promise_.withheld(); }
  std::vector<std::string> Warnings() const;

 private:
  enum class Stage {
    kNoNode,
    // It was there before us, and the autoscaler has not asked about any Node of its.
    kUnknown,
    // It has a Node, and we cannot tell whether the autoscaler takes that for ready.
    kRegistered,
    kUnready,
    kHeld,
    // The autoscaler's view may be a little older than ours, so this lasts for a loop.
    kComplete,
    kOverdue
  };

  struct Arrival {
    absl::Time since;
    // We saw it come, and did not just find it there.
    bool witnessed = false;
    // It lacked what the autoscaler would not wait for by itself.
    bool needed_hold = false;
    Stage stage = Stage::kNoNode;
    // When its Node was first Ready, and when it first had its devices too.
    absl::Time ready = absl::InfiniteFuture();
    absl::Time equipped = absl::InfiniteFuture();
    base::Boxed<std::string> warning;
  };

  void Admit(const GroupView& pool, const Loop& loop);
  // Each is false once the machine is no longer to be followed.
  static bool FollowWithoutNode(const InstanceId& machine, Arrival& arrival, const GroupView& pool,
                                const Loop& loop);
  bool Follow(const InstanceId& machine, const Node& node, Arrival& arrival, const GroupView& pool,
              const Loop& loop);
  Shortfall Awaited(const Node& node, const GroupView& pool, const Loop& loop) const;
  // Of the pool's machines that are no longer followed, whether any Node has more. Empty if there
  // is none.
  std::optional<bool> OthersExceed(const Shortfall& shortfall, const GroupView& pool,
                                   const Loop& loop) const;

  // As of the last step. Null before the first.
  std::shared_ptr<const std::vector<MachineView>> machines_;
  Revision sizing_;
  std::map<InstanceId, Arrival> arrivals_;
  BrokenPromise promise_;
};

}  // namespace provider
