// One pool as a state machine. The autoscaler's requests and the outcomes of actions go in; the
// next action, events and the autoscaler's view come out. It has no I/O and no clock, and only
// coordinates its parts:
//
//   target = the observed size + queued growth - queued shrinks - queued removals + lost slots
//
// Not thread-safe.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/backoff.h"
#include "provider/groups/deliveries.h"
#include "provider/groups/observed_pool.h"
#include "provider/groups/pending_write.h"
#include "provider/groups/poll_schedule.h"
#include "provider/groups/read_freshness.h"
#include "provider/groups/request_queue.h"
#include "provider/model/event.h"
#include "provider/model/view.h"

namespace provider {

class NodeGroup {
 public:
  struct Options {
    GroupId id;
    // Differs between processes.
    std::string run;
    Timing timing;
    // OCI recognises a repeated removal by its retry token.
    bool retry_tokens = false;
    NodeLookup nodes;
  };

  NodeGroup(Options options, SizeRange limits);

  // The autoscaler's side. A request that fails has changed nothing, except that a Delete which
  // spares a machine as not unregistered still gives up its slots.
  absl::Status CheckIncrease(int delta) const;
  absl::StatusOr<Ticket> Increase(int delta, absl::Time now);
  absl::StatusOr<Ticket> DecreaseTarget(int delta, absl::Time now);
  absl::StatusOr<Ticket> Delete(const std::vector<Deletion>& deletions, absl::Time now);
  // True while waiting longer might bring OCI's verdict.
  bool Undecided(Ticket ticket, absl::Time now) const;
  // The answer for the caller, who must collect it once. What is undecided becomes owed.
  absl::Status Answer(Ticket ticket, absl::Time now);
  // For when the autoscaler may put drained nodes back to work: all of them, or those given.
  void WithdrawRemovals(absl::Time now);
  void WithdrawRemovals(const std::set<InstanceId>& machines, const absl::Status& why,
                        absl::Time now);
  // By how many machines growths may pass the maximum, from now on.
  void SetSurge(int machines) { surge_ = machines; }

  void SetLimits(const SizeRange& limits) { limits_ = limits; }
  // For the growths that are asked from now on. See Deliveries.
  void SetAllOrNothing(bool on);
  // Another process may have begun a growth: the one before us, or the last leader's.
  void AdoptGrowth();
  // Families share a maximum. No resize passes this size, from now on.
  void SetCeiling(int size) { ceiling_ = size; }
  // Whether another group takes over its pool, with all that is known of it and owed to it. And the
  // same for the growth that it was asked for under its id, and has yet to deliver.
  struct Succession {
    bool pool = false;
    bool growth = false;
  };
  // The pool is no longer this group's, and nothing more is sent. What goes on is answered as owed,
  // and every other caller gets an error.
  void Leave(const Succession& goes_on);
  // From a group that has left, before this one's first action. Nothing is sent until a poll has
  // shown the pool's settings.
  void TakeOver(const NodeGroup& last, const Succession& what, absl::Time now);

  // OCI's side. Each action's outcome must be reported before Next is called again.
  std::optional<Action> Next(absl::Time now);
  void OnRead(const Observation& observation, absl::Time now);
  void OnReadFailed(const Outcome& outcome, absl::Time now);
  void OnWrite(const Outcome& outcome, absl::Time now);
  absl::Time WriteDue() const { return std::min(ResizeDue(), RemovalDue()); }
  PollSchedule& polls() { return polls_; }
  absl::Time PollDue() const { return polls_.Due(); }

  // The view.
  bool loaded() const { return pool_.loaded(); }
  bool gone() const { return pool_.gone(); }
  bool cycling() const { return pool_.cycling(); }
  bool left() const { return left_; }
  bool OwesWrites() const {
    return queue_.WantsResize() || !queue_.removals().empty() || inherited_growth_ > 0;
  }
  int Target() const;
  // What OCI has accepted, or may have.
  int SizeInOci() const {
    return std::max(pool_.size(), write_.get() != nullptr ? write_.get()->to : 0);
  }
  // As the autoscaler is told them: both are the target while it must leave the pool alone.
  SizeRange VisibleLimits() const;
  // With those that were terminated lately, whose Nodes may linger.
  std::vector<MachineView> Machines(absl::Time now) const;
  std::vector<Slot> ListSlots() const;
  Counts Count(absl::Time now) const;
  // What has happened since the last call.
  std::vector<Event> TakeEvents() { return std::exchange(events_, {}); }
  // That the parts agree, as they must after every call that takes the time. Debug builds check.
  absl::Status CheckInvariants(absl::Time now) const;

 private:
  absl::Status CheckWritable() const;
  void AddGrowth(Ticket ticket, int count, absl::Time now);
  void GiveUpSlots(Ticket ticket, std::vector<Slot> slots, absl::Time now);
  void Refuse(const std::set<Ticket>& tickets, const Outcome& why, absl::Time now);
  void RefuseNextRemoval(const absl::Status& why, absl::Time now);
  void Withdraw(const std::function<absl::Status(const RequestQueue::Removal&)>& objection);

  absl::Time ResizeDue() const;
  absl::Time RemovalDue() const;
  // Until then the next removal waits for a shrink.
  absl::Time RemovalHeldUntil() const;
  void Expire(absl::Time now);
  std::optional<Action> PlanResize(const std::optional<ReadFreshness::Read>& read, absl::Time now);
  void RefuseImpossibleGrowths(absl::Time now);
  void PostponeResize(absl::Time now);
  std::optional<Action> PlanRemoval(absl::Time now);

  void OnSizeChanged(int before, absl::Time now);
  void ReportMachines(const MachineSet::Changes& changes);
  void ExpectReplacements(const MachineSet::Changes& changes, absl::Time now);
  void FollowDeliveries(Deliveries::Places before, const MachineSet::Changes& changes);
  void SettleRemovals(absl::Time now);
  void OnFailures(const std::vector<LaunchFailure>& failures, absl::Time now);
  void OnResizeNotApplied(const Outcome& outcome, absl::Time now);
  void OnRemovalNotApplied(const Outcome& outcome, absl::Time now);
  void CommitWrite(absl::Time server_time, absl::Time now);
  // For one that a read, not its reply, shows to have been applied.
  void CommitUnanswered(absl::Time now);
  void AbandonWrite();
  DeleteReason ReasonForRemoval() const;
  // Brings the shrinks and slots in line with the machines.
  void FitSlots(absl::Time now);
  // The same, and all that follows from it. Ends every change of state.
  void Settle(absl::Time now);

  int SizeAfterResizes() const { return pool_.size() + queue_.OwedGrowth() - queue_.OwedShrink(); }
  // The machines that take up a place in OCI's size.
  int CountPlaced(absl::Time now) const;
  // Empty unless the pool is all-or-nothing.
  Deliveries::Places DeliveryPlaces() const;
  bool IsLeaving(const TrackedMachine& tracked, absl::Time now) const;
  // Why OCI cannot fill the pool. Null if it can.
  const LaunchError* Starvation() const;
  PollSchedule::Activity Activity(absl::Time now) const;

  const NodeLookup nodes_;
  const Timing timing_;
  SizeRange limits_;
  bool all_or_nothing_ = false;
  int surge_ = 0;
  int ceiling_ = std::numeric_limits<int>::max();
  bool left_ = false;
  Succession goes_on_;
  bool awaits_poll_ = false;

  RequestQueue queue_;
  PendingWrite write_;
  ObservedPool pool_;
  Slots slots_;
  Deliveries deliveries_;
  // Taken over, and queued once a poll has shown the pool and its limits.
  int inherited_growth_ = 0;
  PollSchedule polls_;
  ReadFreshness reads_;
  base::Backoff resize_retry_{absl::Milliseconds(200), absl::Seconds(30)};
  base::Backoff removal_retry_{absl::Milliseconds(200), absl::Seconds(30)};
  std::vector<Event> events_;
};

}  // namespace provider
