// The life of one replacement. Its old nodes are parked and marked, the new ones are bought and
// awaited, and then the old ones are offered to the autoscaler one by one. Time is passed in. Not
// thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "provider/replacement/holding_groups.h"
#include "provider/replacement/mark.h"
#include "provider/replacement/situation.h"

namespace provider {

// What keeps a node that is next to go.
struct Verdict {
  // Empty if nothing does.
  std::string obstacle;
  // It is that the room for its pods has been taken.
  bool lacks_room = false;
};
using Verdicts = std::map<InstanceId, Verdict>;

class Replacement {
 public:
  enum class Stage { kMarking, kBuying, kLaunching, kDraining, kUndoing, kEnded };
  // What a failure shows to be at fault.
  enum class Fault { kNone, kLaunch, kRoom, kDrain };

  // What is to be asked of OCI: machines, or that these slots be given up.
  struct Order {
    GroupId group;
    int count = 0;
    std::vector<std::string> slots;
  };

  struct Surroundings {
    const Situation& situation;
    const MachineIndex& machines;
    const Verdicts& verdicts;
    // The new machines of all replacements.
    std::set<InstanceId>& taken;
    // By when OCI's reads show a growth.
    absl::Duration read_lag;
  };

  struct Change {
    event::Move event;
    Fault fault = Fault::kNone;
  };

  Replacement(Proposal proposal, const Situation& situation);
  // One that another process began. It buys nothing, since that process may have. Empty if nothing
  // is left of it, or it is no longer wanted.
  static std::optional<Replacement> Resume(const std::string& mark_text, const Situation& situation,
                                           const MachineIndex& machines);

  // Once for each loop.
  std::optional<Change> Step(const Surroundings& around);

  std::vector<Order> TakeOrders() {
    return overtaken_ ? std::vector<Order>() : std::exchange(orders_, {});
  }
  void OnPurchase(const GroupId& group, const absl::Status& answer, absl::Time now);
  // The autoscaler has asked for the machine to be deleted.
  void OnDeletion(const InstanceId& machine) { deleted_.insert(machine); }
  // It was not the autoscaler's fault, so it gets the time to ask again.
  void OnDeletionRefused(absl::Time now) { deadline_ = now + proposal_.policy->timeout; }
  // How many machines are coming for a dead node's pods, which the autoscaler now wants to buy for
  // too. They count only once. If none has been ordered yet, none will be.
  int Claim(const GroupId& group, const std::string& scope);

  const Proposal& proposal() const { return proposal_; }
  const std::string& mark() const { return mark_; }
  absl::Time began() const { return began_; }
  Stage stage() const { return stage_; }
  // Its purchase is not in its pool's target yet.
  bool is_yet_to_buy() const { return stage_ < Stage::kLaunching; }
  // The old nodes that have not gone, and the new machines that have come.
  const std::vector<OldNode>& remaining() const { return remaining_; }
  const std::set<InstanceId>& fresh() const { return fresh_; }
  const Holdings& holdings() const { return holdings_; }
  // What keeps the next old node. Empty if nothing does.
  const std::string& obstacle() const { return obstacle_; }
  // The autoscaler has begun on that node.
  bool is_being_drained() const { return being_drained_; }
  // The autoscaler has passed the node over, perhaps because it means to give the room to another.
  bool needs_all_room(absl::Time now) const;

 private:
  struct Failure {
    std::string why;
    Fault fault = Fault::kNone;
  };

  std::optional<Failure> FollowOld(const Surroundings& around);
  std::optional<Failure> FollowNew(const Surroundings& around);
  std::optional<Failure> FollowLaunch(const GroupId& group, const Surroundings& around) const;
  void ClaimNew(const Surroundings& around);
  bool IsMarked(const Situation& situation) const;
  bool HasArrived(const InstanceId& machine, const Situation& situation) const;
  std::optional<Change> Offer(const Surroundings& around);
  Failure Overdue() const;
  Change Undo(Failure failure, const Situation& situation);
  void SendBack(const Surroundings& around);
  // A condition that makes the new node no better than the old ones. Empty if there is none.
  std::string GpuFaultOf(const InstanceId& fresh, const Situation& situation) const;
  void Hold(const Surroundings& around);

  Proposal proposal_;
  std::string mark_;
  absl::Time began_;
  absl::Time stage_began_;
  absl::Time deadline_;

  std::vector<Order> orders_;
  size_t unanswered_ = 0;
  absl::Status refusal_;
  // By group, the machines that are yet to come. None is 0.
  std::map<GroupId, int> awaited_;
  // The machines of those groups which are not new.
  std::set<InstanceId> known_;
  std::set<InstanceId> fresh_;

  std::vector<OldNode> remaining_;
  std::set<InstanceId> deleted_;
  std::string obstacle_;
  absl::Time lacks_room_since_ = absl::InfiniteFuture();
  absl::Time first_offered_ = absl::InfiniteFuture();
  Holdings holdings_;

  Stage stage_ = Stage::kMarking;
  bool resumed_ = false;
  bool claimed_ = false;
  // The autoscaler has bought before it could.
  bool overtaken_ = false;
  bool any_gone_ = false;
  bool offered_ = false;
  bool being_drained_ = false;
};

// As output spells it.
const char* NameOf(Replacement::Stage stage);

}  // namespace provider
