#include "provider/groups/request_queue.h"

#include <algorithm>

namespace provider {

Ticket RequestQueue::Open() {
  const Ticket ticket{++serial_};
  callers_[ticket] = {};
  return ticket;
}

absl::Status RequestQueue::Close(Ticket ticket) {
  const auto caller = callers_.extract(ticket);
  return caller.empty() ? absl::OkStatus() : caller.mapped().answer;
}

std::vector<Ticket> RequestQueue::OpenTickets() const {
  std::vector<Ticket> tickets;
  tickets.reserve(callers_.size());
  for (const auto& [ticket, caller] : callers_) tickets.push_back(ticket);
  return tickets;
}

void RequestQueue::Fail(Ticket ticket, const absl::Status& why) {
  if (const auto caller = callers_.find(ticket); caller != callers_.end()) {
    caller->second.waiting = false;
    caller->second.answer.Update(why);
  }
}

void RequestQueue::FailCallers(Kinds kinds, const absl::Status& why) {
  ForEach(kinds, [&](const Request& request) { Fail(request.ticket, why); });
}

void RequestQueue::ReleaseCallers(Kinds kinds) {
  ForEach(kinds, [&](const Request& request) { Fail(request.ticket, absl::OkStatus()); });
}

bool RequestQueue::Undecided(Ticket ticket, Kinds kinds) const {
  if (!IsOpen(ticket) || !callers_.at(ticket).waiting) return false;
  bool queued = false;
  ForEach(kinds, [&](const Request& request) { queued |= request.ticket == ticket; });
  return queued;
}

void RequestQueue::AddGrowth(Ticket ticket, int count, absl::Time now) {
  growths_.push_back({{ticket, now + Timing::kGrowthOwedFor}, count});
}

void RequestQueue::AddShrinks(Ticket ticket, std::vector<Slot> slots, absl::Time now) {
  for (Slot& slot : slots) {
    shrinks_.push_back({{ticket, now + Timing::kShrinkOwedFor}, std::move(slot)});
  }
}

void RequestQueue::AddRemoval(Ticket ticket, const InstanceId& instance, DeleteReason reason,
                              bool counts_against_minimum, absl::Time now) {
  removals_.push_back(
      {{ticket, now + Timing::kRemovalOwedFor}, instance, reason, counts_against_minimum, now});
  removed_.insert(instance);
}

void RequestQueue::MarkResizeSent(int shrinks) {
  for (Growth& growth : growths_) growth.sent = true;
  for (Shrink& shrink : shrinks_) shrink.sent = shrinks-- > 0;
}

int RequestQueue::CommitSent(absl::Time now) {
  const auto sent = [](const Request& request) { return request.sent; };
  const int owed = OwedGrowth();
  std::erase_if(growths_, sent);
  std::erase_if(shrinks_, sent);
  if (!removals_.empty() && removals_.front().sent) {
    EraseRemovals(sent);
    // The queue is moving, however long it is.
    for (Removal& removal : removals_) removal.deadline = now + Timing::kRemovalOwedFor;
  }
  return owed - OwedGrowth();
}

void RequestQueue::RequeueSent() {
  for (Growth& growth : growths_) growth.sent = false;
  for (Shrink& shrink : shrinks_) shrink.sent = false;
  for (Removal& removal : removals_) {
    removal.sent = false;
    if (removal.withdrawn) Fail(removal.ticket, absl::AbortedError("the deletion was withdrawn"));
  }
  EraseRemovals(&Removal::withdrawn);
}

RequestQueue::Undone RequestQueue::Refuse(Ticket ticket, const absl::Status& why) {
  const bool heard = IsOpen(ticket);
  Fail(ticket, why);
  const auto unsent = [&](const Request& request) {
    return request.ticket == ticket && !request.sent;
  };
  Undone undone;
  for (const Shrink& shrink : shrinks_) {
    if (unsent(shrink)) undone.slots.push_back(shrink.slot);
  }
  std::erase_if(shrinks_, unsent);
  EraseRemovals(unsent);
  // After an error the autoscaler puts all the nodes of its call back to work.
  for (Removal& removal : removals_) removal.withdrawn |= heard && removal.ticket == ticket;

  const int owed = OwedGrowth();
  std::erase_if(growths_, unsent);
  int lost = heard ? 0 : owed - OwedGrowth();
  // The autoscaler need not hear of slots that it has already given up.
  std::erase_if(shrinks_, [&](const Shrink& shrink) {
    return !shrink.sent && !shrink.slot.opened && lost-- > 0;
  });
  undone.lost_growth = std::max(0, lost);
  return undone;
}

std::vector<std::pair<InstanceId, absl::Status>> RequestQueue::WithdrawRemovals(
    const std::function<absl::Status(const Removal&)>& objection) {
  std::vector<std::pair<InstanceId, absl::Status>> withdrawn;
  for (Removal& removal : removals_) {
    const absl::Status why = removal.withdrawn ? absl::OkStatus() : objection(removal);
    if (why.ok()) continue;
    removal.withdrawn = true;
    withdrawn.emplace_back(removal.instance, why);
    if (!removal.sent) Fail(removal.ticket, why);
  }
  EraseRemovals([](const Removal& removal) { return removal.withdrawn && !removal.sent; });
  return withdrawn;
}

int RequestQueue::TakeUnsentGrowth() {
  int growth = 0;
  for (const Ticket ticket : Tickets(kGrowths, false))
    growth += Refuse(ticket, absl::OkStatus()).lost_growth;
  return growth;
}

void RequestQueue::EraseRemovals(const std::function<bool(const Removal&)>& matches) {
  std::erase_if(removals_, [&](const Removal& removal) {
    return matches(removal) && removed_.erase(removal.instance) > 0;
  });
}

void RequestQueue::NoteRefusal(const InstanceId& instance, const absl::Status& refusal) {
  const auto removal = std::ranges::find(removals_, instance, &Removal::instance);
  if (removal != removals_.end()) removal->refusal = refusal;
}

void RequestQueue::CancelShrinks(int count) {
  std::erase_if(shrinks_, [&](const Shrink& shrink) { return !shrink.sent && count-- > 0; });
  std::erase_if(shrinks_, [&](const Shrink&) { return count-- > 0; });
}

int RequestQueue::OffsetGrowthAgainstShrinks() {
  const int count = OwedGrowth();
  if (count > OwedShrink()) return 0;
  CancelShrinks(count);
  growths_.clear();
  return count;
}

void RequestQueue::NoteError(const SlotError& slot_error) {
  for (Shrink& shrink : shrinks_) {
    if (slot_error.Covers(shrink.slot)) shrink.slot.error = slot_error.error;
  }
}

std::set<Ticket> RequestQueue::Tickets(Kinds kinds, bool sent, absl::Time due) const {
  std::set<Ticket> tickets;
  ForEach(kinds, [&](const Request& request) {
    if (request.sent == sent && request.deadline <= due) tickets.insert(request.ticket);
  });
  return tickets;
}

int RequestQueue::OwedGrowth() const {
  int total = 0;
  for (const Growth& growth : growths_) total += growth.count;
  return total;
}

void RequestQueue::ForEach(Kinds kinds, const std::function<void(const Request&)>& visit) const {
  if ((kinds & kGrowths) != 0) std::ranges::for_each(growths_, std::cref(visit));
  if ((kinds & kShrinks) != 0) std::ranges::for_each(shrinks_, std::cref(visit));
  if ((kinds & kRemovals) != 0) std::ranges::for_each(removals_, std::cref(visit));
}

}  // namespace provider
