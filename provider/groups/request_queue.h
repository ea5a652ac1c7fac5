// What the autoscaler has asked for and OCI has yet to take, and who still waits for an answer.
// A request whose caller has been told OK is said to be owed. Not thread-safe.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "provider/groups/deletion.h"
#include "provider/groups/slots.h"

namespace provider {

// Stands for one call of the autoscaler's.
enum class Ticket : int64_t {};

class RequestQueue {
 public:
  struct Request {
    Ticket ticket;
    // When to give up on it.
    absl::Time deadline;
    // Part of the pending write, so it cannot be taken back.
    bool sent = false;
  };
  struct Growth : Request {
    int count;
  };
  // Gives up one slot, by lowering the size.
  struct Shrink : Request {
    Slot slot;
  };
  // Terminates one machine by name.
  struct Removal : Request {
    InstanceId instance;
    DeleteReason reason;
    bool counts_against_minimum;
    absl::Time asked;
    // Taken back after it was sent: not to be sent again.
    bool withdrawn = false;
    // OCI's refusal, kept until a read shows whether the machine was going anyway.
    absl::Status refusal;
  };
  // Bits, to choose among the three.
  enum Kinds : unsigned {
    kGrowths = 1,
    kShrinks = 2,
    kRemovals = 4,
    kResizes = 3,
    kDecreases = 6,
    kAll = 7
  };

  // Each ticket must be closed once. That gives the caller's answer.
  Ticket Open();
  absl::Status Close(Ticket ticket);
  // The caller is still there.
  bool IsOpen(Ticket ticket) const { return callers_.contains(ticket); }
  std::vector<Ticket> OpenTickets() const;
  // The answer so far, to a caller that is still there.
  const absl::Status& AnswerTo(Ticket ticket) const { return callers_.at(ticket).answer; }
  // True while waiting longer might bring OCI's verdict on the ticket's requests of those kinds.
  bool Undecided(Ticket ticket, Kinds kinds) const;
  // OCI is busy, so there is no point in these requests' callers waiting.
  void ReleaseCallers(Kinds kinds);
  void FailCallers(Kinds kinds, const absl::Status& why);

  void AddGrowth(Ticket ticket, int count, absl::Time now);
  void AddShrinks(Ticket ticket, std::vector<Slot> slots, absl::Time now);
  void AddRemoval(Ticket ticket, const InstanceId& instance, DeleteReason reason,
                  bool counts_against_minimum, absl::Time now);

  // Every growth and the first `shrinks` shrinks go into one resize. Removals go one at a time.
  void MarkResizeSent(int shrinks);
  void MarkRemovalSent() { removals_.front().sent = true; }
  // OCI took what was sent. Returns the growth in it.
  int CommitSent(absl::Time now);
  // It did not, so that is queued again, unless it was withdrawn meanwhile.
  void RequeueSent();

  struct Undone {
    // Those that its shrinks were giving up.
    std::vector<Slot> slots;
    // Growth that its caller was told OK of, and will have to learn of from failed slots.
    int lost_growth = 0;
  };
  // Takes out what is unsent of the ticket, and fails its caller if that is still there.
  Undone Refuse(Ticket ticket, const absl::Status& why);
  // The same for each removal that `objection` finds fault with. Returns those, with the faults.
  std::vector<std::pair<InstanceId, absl::Status>> WithdrawRemovals(
      const std::function<absl::Status(const Removal&)>& objection);
  // Takes those out, less the slots that have been given up since, and returns their sum.
  int TakeUnsentGrowth();
  // For machines that need no removing any more.
  void EraseRemovals(const std::function<bool(const Removal&)>& matches);
  void NoteRefusal(const InstanceId& instance, const absl::Status& refusal);
  // Unsent ones first.
  void CancelShrinks(int count);
  // If the shrinks cover all the growth, cancels as many of each. Returns that number, or else 0.
  int OffsetGrowthAgainstShrinks();
  void NoteError(const SlotError& slot_error);

  // Of the requests that are sent, or that are not, and whose deadline is no later than `due`.
  std::set<Ticket> Tickets(Kinds kinds, bool sent, absl::Time due = absl::InfiniteFuture()) const;
  int OwedGrowth() const;
  int OwedShrink() const { return static_cast<int>(shrinks_.size()); }
  bool WantsResize() const { return !growths_.empty() || !shrinks_.empty(); }
  bool Removes(const InstanceId& instance) const { return removed_.contains(instance); }
  const std::vector<Growth>& growths() const { return growths_; }
  const std::vector<Shrink>& shrinks() const { return shrinks_; }
  const std::vector<Removal>& removals() const { return removals_; }

 private:
  struct Caller {
    bool waiting = true;
    absl::Status answer;
  };

  void ForEach(Kinds kinds, const std::function<void(const Request&)>& visit) const;
  void Fail(Ticket ticket, const absl::Status& why);

  int64_t serial_ = 0;
  std::map<Ticket, Caller> callers_;
  std::vector<Growth> growths_;
  std::vector<Shrink> shrinks_;
  std::vector<Removal> removals_;
  // The machines of removals_, for lookups.
  std::set<InstanceId> removed_;
};

}  // namespace provider
