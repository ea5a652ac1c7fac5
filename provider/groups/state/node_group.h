// One pool as a state machine: what OCI last said, and what we still owe it.
//
// Requests and the results of actions go in; the next action and the autoscaler's view come out.
// It has no I/O and no clock, and all size arithmetic for both pool kinds is here:
//
//   target = OCI's size + owed growths - owed drops - owed removals + lost slots
//
// A drop gives up a slot by lowering the size; a removal terminates a named machine; a lost slot
// stands for a growth that we acknowledged and OCI never took. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "provider/groups/state/roster.h"
#include "provider/groups/state/size_ledger.h"
#include "provider/groups/state/slots.h"

namespace provider {

struct Limits {
  int min = 0;
  int max = 0;
  // Refuses writes, and sends none of those it owes.
  bool paused = false;
};

struct InstanceView {
  enum class State { kCreating, kRunning, kDeleting };
  std::string id;
  State state = State::kRunning;
  std::optional<LaunchError> error;
};

// A group in numbers, for whoever watches it.
struct Tally {
  int booting = 0;
  int running = 0;
  int leaving = 0;
  int waiting_slots = 0;
  int failed_slots = 0;
  // In machines.
  int owed_growth = 0;
  int owed_drops = 0;
  std::vector<InstanceId> owed_removals;
  // Since the start.
  int outside_resizes = 0;
  int starvations = 0;

  int machines() const { return booting + running + leaving; }
};

// One entry of a DeleteNodes call.
struct Victim {
  enum class Reason {
    // A real Node, which the autoscaler has drained.
    kScaleDown,
    // The autoscaler believes that it has no Node.
    kStray,
    // An all-or-nothing group is being emptied.
    kWholeGroup,
  };
  // A machine, or a slot's id.
  std::variant<InstanceId, std::string> what;
  Reason reason = Reason::kScaleDown;
  // When the newest Node appeared that matches nothing and names no OCID.
  absl::Time unmatched_node = absl::InfinitePast();
};

struct ReadAction {
  ReadFor purpose;
};
struct ResizeAction {
  int from;
  int to;
  std::string etag;
  std::string retry_token;
};
struct RemoveAction {
  InstanceId instance;
  std::string retry_token;
};
using Action = std::variant<ReadAction, ResizeAction, RemoveAction>;

class NodeGroup {
 public:
  // Stands for a request until its caller has an answer.
  enum class Ticket : int64_t {};

  struct Options {
    PoolId id;
    // Differs between processes.
    std::string run;
    Timing timing;
    // OCI recognises a repeated removal by its retry token.
    bool retry_tokens = false;
  };

  NodeGroup(Options options, Limits limits);

  // The autoscaler's side (node_group_requests.cc). A request that fails has changed
  // nothing, but that a Delete which spares a stray still gives up its slots.
  absl::Status CheckIncrease(int delta) const;
  absl::StatusOr<Ticket> Increase(int delta, absl::Time now);
  absl::StatusOr<Ticket> DecreaseTarget(int delta, absl::Time now);
  absl::StatusOr<Ticket> Delete(const std::vector<Victim>& victims, absl::Time now);
  // True while waiting longer might bring OCI's verdict.
  bool Undecided(Ticket ticket) const;
  // The answer for the caller, who must collect it once. What is undecided becomes owed.
  absl::Status Answer(Ticket ticket, absl::Time now);
  // The autoscaler that asked is gone, and the next one will put those nodes back to work.
  void ForgetUnsentRemovals(absl::Time now);
  Roster::Sighting Present(const InstanceId& id, absl::string_view provider_id, absl::Time now);
  void PresentUnmatched(absl::Time now) { roster_.PresentUnmatched(now); }
  void SetLimits(const Limits& limits) { limits_ = limits; }

  // OCI's side (node_group_actions.cc, node_group_reads.cc). Each action's result must be
  // reported before Next is called again.
  std::optional<Action> Next(absl::Time now);
  void OnRead(const absl::StatusOr<Observation>& result, absl::Time now);
  // A success holds the time of the request on OCI's clock.
  void OnWrite(const absl::StatusOr<absl::Time>& result, absl::Time now);
  void PollBy(absl::Time time);
  // Whether OCI fails to answer the listing too, which then watches for recovery for every pool.
  void SetOutage(bool outage) { outage_ = outage; }
  absl::Time WriteDue() const;
  absl::Time PollDue() const;

  // The view (node_group.cc).
  bool loaded() const { return loaded_; }
  bool gone() const { return phase_ == PoolPhase::kGone; }
  bool OwesWrites() const { return WantsResize() || !removals_.empty(); }
  int Target() const;
  // As the autoscaler is told them: both are the target while it must leave the pool alone.
  Limits VisibleLimits() const;
  std::vector<InstanceView> Instances(absl::Time now) const;
  Tally Count(absl::Time now) const;
  bool IsLeaving(const Member& member, absl::Time now) const {
    return !member.Staying(now) || OwesRemoval(member.machine.id);
  }
  const Roster& roster() const { return roster_; }
  // What was decided since the last call, one log line each.
  std::vector<std::string> TakeEvents() { return std::exchange(events_, {}); }

 private:
  struct Owed {
    Ticket ticket;
    absl::Time give_up;
    // Part of write_, so it cannot be withdrawn.
    bool sent = false;
  };
  struct Growth : Owed {
    int count;
  };
  struct Drop : Owed {
    Slot slot;
  };
  struct Removal : Owed {
    InstanceId instance;
    Victim::Reason reason;
    // Withdrawn while it was being sent: not to be sent again.
    bool forgotten = false;
    // OCI's refusal, until a read shows whether the machine was already going.
    absl::Status refusal;
  };
  struct LostSlot {
    Slot slot;
    absl::Time until;
  };
  // A write in flight, or one whose reply was lost. Until it is settled only it may be sent.
  struct Write {
    // Empty for a resize.
    InstanceId instance;
    int from;
    int to;
    std::string retry_token;
    // Set by a lost reply: until then it may still turn out to have been applied.
    std::optional<absl::Time> doubt_until;
    bool repeatable = true;
  };

  absl::Status CheckWritable() const;
  Ticket NewTicket();
  void DropSlot(const std::string& id, Ticket ticket, absl::Time now);
  // Fails what is unsent of the ticket, and tells its caller if one still waits.
  void Refuse(Ticket ticket, const absl::Status& status, absl::Time now);
  template <typename Matches>
  void WithdrawRemovals(Matches matches, const absl::Status& why, absl::Time now);

  absl::Time ResizeDue() const;
  absl::Time RemovalDue() const;
  std::optional<Action> PlanResize(absl::Time now);
  Action PlanRemoval();
  void CancelGrowthsAgainstDrops();
  void ResizeMustWait(absl::Time now);
  void OnReadFailed(const absl::Status& status, absl::Time now);
  void OnResizeFailed(const absl::Status& status, absl::Time now);
  void OnRemovalFailed(const absl::Status& status, absl::Time now);
  void RefuseResizes(const absl::Status& status, absl::Time now);
  void ObserveSize(int size, absl::Time now);
  void ObserveRemovals(absl::Time now);
  void ObserveFailures(const std::vector<LaunchFailure>& failures, absl::Time now);
  void CommitWrite(absl::Time server_time, absl::Time now);
  void AbandonWrite();
  void Expire(absl::Time now);
  void SchedulePoll(absl::Time now);

  bool WantsResize() const { return !growths_.empty() || !drops_.empty(); }
  int OwedGrowth() const;
  bool OwesRemoval(const InstanceId& id) const;
  // Why OCI cannot fill the pool, if it cannot.
  const LaunchError* Starvation() const;
  // Brings the drops and slots in line with the machines. Ends every change of state.
  void Settle(absl::Time now);

  const Options options_;
  Limits limits_;

  bool loaded_ = false;
  PoolPhase phase_ = PoolPhase::kSteady;
  std::string etag_;
  bool update_queued_ = false;
  // OCI's clock at the last read that has been settled.
  absl::Time observed_ = absl::InfinitePast();
  SizeLedger ledger_;
  Roster roster_;
  Slots slots_;
  std::vector<LostSlot> lost_;
  // Failures in the last poll, and those whose slots have since been given up or filled.
  std::set<std::string> open_failures_;
  std::map<std::string, absl::Time> spent_failures_;

  std::vector<Growth> growths_;
  std::vector<Drop> drops_;
  std::vector<Removal> removals_;
  std::optional<Write> write_;
  int64_t serial_ = 0;
  std::set<Ticket> waiting_;
  std::map<Ticket, absl::Status> refusals_;

  ReadFor reading_ = ReadFor::kPoll;
  // Set only between a read for a resize and the next action.
  std::optional<absl::Time> resize_read_;
  absl::Time machines_read_ = absl::InfinitePast();
  absl::Time last_change_ = absl::InfinitePast();
  absl::Time poll_due_ = absl::InfinitePast();
  // Nothing but time calls for the next poll.
  bool idle_ = false;
  bool outage_ = false;
  Backoff poll_backoff_{absl::Seconds(1), absl::Minutes(1)};
  Backoff resize_backoff_{absl::Milliseconds(200), absl::Seconds(30)};
  Backoff removal_backoff_{absl::Milliseconds(200), absl::Seconds(30)};

  std::vector<std::string> events_;
  int outside_resizes_ = 0;
  int starvations_ = 0;
};

}  // namespace provider
