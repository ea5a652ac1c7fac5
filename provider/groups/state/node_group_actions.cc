// The node group's side towards OCI: choosing the next action, and taking in a write's result.
#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "ocisdk/base/status.h"
#include "ocisdk/http/error.h"
#include "provider/groups/state/node_group.h"

namespace provider {
namespace {

// A size is sent only on the heels of the read that it came from.
constexpr absl::Duration kResizeReadGoodFor = absl::Milliseconds(500);
// A removal computes no size, so one read serves a run of them.
constexpr absl::Duration kRemovalReadGoodFor = absl::Seconds(5);

int HttpStatus(const absl::Status& status) {
  return ocisdk::GetApiError(status).value_or(ocisdk::ApiError{}).http_status;
}

}  // namespace

absl::Time NodeGroup::ResizeDue() const {
  if (limits_.paused) return absl::InfiniteFuture();
  const bool wanted = write_ ? write_->instance.empty() && write_->repeatable : WantsResize();
  return wanted ? resize_backoff_.until() : absl::InfiniteFuture();
}

absl::Time NodeGroup::RemovalDue() const {
  if (limits_.paused || removals_.empty()) return absl::InfiniteFuture();
  if (write_) {
    const bool wanted =
        !write_->instance.empty() && write_->repeatable && !removals_.front().forgotten;
    return wanted ? removal_backoff_.until() : absl::InfiniteFuture();
  }
  // Each removal keeps the pool busy, so pods waiting for a growth would wait for all of them.
  const bool yield = !growths_.empty() && Starvation() == nullptr && removals_.front().refusal.ok();
  return yield ? absl::InfiniteFuture() : removal_backoff_.until();
}

absl::Time NodeGroup::WriteDue() const { return std::min(ResizeDue(), RemovalDue()); }

absl::Time NodeGroup::PollDue() const {
  if (!poll_backoff_.failing()) return poll_due_;
  return poll_backoff_.until() +
         (outage_ && idle_ ? options_.timing.idle_poll : absl::ZeroDuration());
}

void NodeGroup::PollBy(absl::Time time) {
  poll_due_ = std::min(poll_due_, time);
  idle_ = false;
}

std::optional<Action> NodeGroup::Next(absl::Time now) {
  const auto read = [&](ReadFor purpose) { return ReadAction{reading_ = purpose}; };
  const std::optional<absl::Time> resize_read = std::exchange(resize_read_, std::nullopt);
  if (loaded_) Expire(now);

  if (now >= ResizeDue()) {
    const bool shrinks = !drops_.empty() || (write_ && write_->to < write_->from);
    if (!resize_read || now - *resize_read > kResizeReadGoodFor ||
        (shrinks && reading_ != ReadFor::kShrink)) {
      return read(shrinks || ledger_.AwaitsMachines(now) ? ReadFor::kShrink : ReadFor::kGrowth);
    }
    std::optional<Action> resize = PlanResize(now);
    Settle(now);
    if (resize) return resize;
  }
  if (now >= RemovalDue()) {
    if (now - machines_read_ > kRemovalReadGoodFor) return read(ReadFor::kRemoval);
    // One that the read left out may be going already, by an attempt whose reply was lost.
    const bool unseen = !write_ && roster_.Find(removals_.front().instance)->absent_since;
    if (!unseen) return PlanRemoval();
    removal_backoff_.Failed(now);
  }
  if (now >= PollDue()) return read(ReadFor::kPoll);
  return std::nullopt;
}

void NodeGroup::ResizeMustWait(absl::Time now) {
  resize_backoff_.Failed(now);
  for (const Growth& growth : growths_) waiting_.erase(growth.ticket);
  for (const Drop& drop : drops_) waiting_.erase(drop.ticket);
}

void NodeGroup::CancelGrowthsAgainstDrops() {
  const int count = OwedGrowth();
  if (count == 0 || count > static_cast<int>(drops_.size())) return;
  // These are slots that OCI has been trying to fill all along.
  slots_.Open(count, absl::InfinitePast());
  drops_.erase(drops_.begin(), drops_.begin() + count);
  growths_.clear();
  events_.push_back(absl::StrCat("growing by ", count, " reuses slots that were being given up"));
}

std::optional<Action> NodeGroup::PlanResize(absl::Time now) {
  const int size = ledger_.size();
  const int floor = roster_.RecentDeparture(now) ? size : std::min(size, roster_.Floor());
  if (ledger_.behind() || ledger_.AwaitsMachines(now) || update_queued_ ||
      (write_ && write_->to < floor)) {
    ResizeMustWait(now);
    return std::nullopt;
  }
  if (gone() || etag_.empty()) {
    RefuseResizes(absl::FailedPreconditionError(gone() ? "the pool has been deleted"
                                                       : "OCI sent no etag to guard a resize"),
                  now);
    if (write_) write_->repeatable = false;
    return std::nullopt;
  }

  if (!write_) {
    while (!growths_.empty() && (phase_ == PoolPhase::kStopped ||
                                 Target() - static_cast<int>(lost_.size()) > limits_.max)) {
      Refuse(
          growths_.back().ticket,
          phase_ == PoolPhase::kStopped
              ? absl::FailedPreconditionError("the pool is stopped and launches nothing; start it")
              : absl::OutOfRangeError(absl::StrCat("the size is now ", size,
                                                   ", so that growth would pass the maximum of ",
                                                   limits_.max)),
          now);
    }
    Settle(now);
    CancelGrowthsAgainstDrops();
    const int grown = size + OwedGrowth();
    const int to = std::max(grown - static_cast<int>(drops_.size()), floor);
    if (to == size) {
      if (WantsResize()) ResizeMustWait(now);
      return std::nullopt;
    }
    for (Growth& growth : growths_) growth.sent = true;
    for (int i = 0; i < grown - to; ++i) drops_[i].sent = true;
    write_ = Write{{}, size, to, absl::StrCat(options_.run, "-", ++serial_)};
  }
  return ResizeAction{write_->from, write_->to, etag_, write_->retry_token};
}

Action NodeGroup::PlanRemoval() {
  if (!write_) {
    Removal& removal = removals_.front();
    removal.sent = true;
    write_ = Write{removal.instance, ledger_.size(), std::max(0, ledger_.size() - 1),
                   absl::StrCat(options_.run, "-", ++serial_)};
  }
  return RemoveAction{write_->instance, write_->retry_token};
}

void NodeGroup::OnWrite(const absl::StatusOr<absl::Time>& result, absl::Time now) {
  const bool resize = write_->instance.empty();
  Backoff& backoff = resize ? resize_backoff_ : removal_backoff_;
  const absl::Status& status = result.status();
  last_change_ = now;

  if (result.ok()) {
    ledger_.Wrote(write_->from, write_->to, now);
    CommitWrite(*result, now);
    PollBy(now + absl::Milliseconds(300));
  } else if (ocisdk::IsIndeterminate(status)) {
    backoff.Failed(now);
    write_->doubt_until = now + options_.timing.write_lag();
    // Nothing says that OKE ignores a second DeleteNode, so only reads may settle the first.
    if (!resize && !options_.retry_tokens) write_->repeatable = false;
    machines_read_ = absl::InfinitePast();
    PollBy(now + absl::Milliseconds(300));
  } else if (write_->doubt_until) {
    // The refusal of a repeat says nothing about the first attempt. Only reads can.
    backoff.Failed(now);
    if (!ocisdk::IsBusy(status) && HttpStatus(status) != 412) write_->repeatable = false;
  } else if (resize) {
    OnResizeFailed(status, now);
  } else {
    OnRemovalFailed(status, now);
  }
  Settle(now);
}

void NodeGroup::CommitWrite(absl::Time server_time, absl::Time now) {
  const auto sent = [](const Owed& owed) { return owed.sent; };
  if (write_->instance.empty()) {
    for (const Growth& growth : growths_) slots_.Open(growth.sent ? growth.count : 0, server_time);
    std::erase_if(growths_, sent);
    std::erase_if(drops_, sent);
    resize_backoff_.Reset();
  } else {
    roster_.RemovalAccepted(write_->instance, now);
    ledger_.Removed(write_->instance, now);
    std::erase_if(removals_, sent);
    for (Removal& removal : removals_) removal.give_up = now + Timing::kRemovalOwedFor;
    removal_backoff_.Reset();
  }
  write_.reset();
}

void NodeGroup::AbandonWrite() {
  write_.reset();
  for (Growth& growth : growths_) growth.sent = false;
  for (Drop& drop : drops_) drop.sent = false;
  for (Removal& removal : removals_) removal.sent = false;
  for (const Removal& removal : removals_) {
    if (removal.forgotten && waiting_.contains(removal.ticket)) {
      refusals_.emplace(removal.ticket, absl::AbortedError("the deletion was withdrawn"));
    }
  }
  std::erase_if(removals_, std::mem_fn(&Removal::forgotten));
}

void NodeGroup::RefuseResizes(const absl::Status& status, absl::Time now) {
  std::set<Ticket> tickets;
  for (const Growth& growth : growths_) {
    if (!growth.sent) tickets.insert(growth.ticket);
  }
  for (const Drop& drop : drops_) {
    if (!drop.sent) tickets.insert(drop.ticket);
  }
  for (const Ticket ticket : tickets) Refuse(ticket, status, now);
}

void NodeGroup::OnResizeFailed(const absl::Status& status, absl::Time now) {
  // What was asked while the write was in flight has not been tried.
  std::set<Ticket> grown;
  std::set<Ticket> dropped;
  for (const Growth& growth : growths_) {
    if (growth.sent) grown.insert(growth.ticket);
  }
  for (const Drop& drop : drops_) {
    if (drop.sent) dropped.insert(drop.ticket);
  }
  AbandonWrite();

  const int http_status = HttpStatus(status);
  // The code with which a moving pool refuses a resize is not documented.
  const bool busy = ocisdk::IsBusy(status) || (http_status == 409 && phase_ == PoolPhase::kMoving);
  if (http_status == 412) {
    resize_backoff_.Failed(now);
  } else if (!busy) {
    for (const Ticket ticket : grown.empty() ? dropped : grown) Refuse(ticket, status, now);
  } else {
    if (const LaunchError* starved = Starvation(); starved != nullptr && http_status == 409) {
      const absl::Status hopeless = absl::ResourceExhaustedError(
          absl::StrCat("OCI still cannot fill the pool: ", starved->code, ": ", starved->message));
      for (const Ticket ticket : grown) Refuse(ticket, hopeless, now);
    }
    ResizeMustWait(now);
  }
}

void NodeGroup::OnRemovalFailed(const absl::Status& status, absl::Time now) {
  const InstanceId instance = write_->instance;
  AbandonWrite();
  if (ocisdk::IsBusy(status)) {
    removal_backoff_.Failed(now);
    for (const Removal& removal : removals_) waiting_.erase(removal.ticket);
  } else if (!removals_.empty() && removals_.front().instance == instance) {
    removals_.front().refusal = status;
    machines_read_ = absl::InfinitePast();
  }
}

void NodeGroup::Expire(absl::Time now) {
  std::erase_if(lost_, [&](const LostSlot& lost) { return lost.until <= now; });
  std::set<Ticket> overdue;
  std::set<Ticket> in_doubt;
  bool write_overdue = false;
  const auto collect = [&](const auto& entries) {
    for (const Owed& owed : entries) {
      if (owed.sent) in_doubt.insert(owed.ticket);
      if (now < owed.give_up) continue;
      write_overdue |= owed.sent;
      if (!owed.sent) overdue.insert(owed.ticket);
    }
  };
  collect(growths_);
  collect(drops_);
  collect(removals_);
  if (write_overdue) write_->repeatable = false;
  // No read has settled the write, so no request in it may be sent again, however young.
  if (write_overdue && now >= *write_->doubt_until) {
    AbandonWrite();
    overdue.merge(in_doubt);
  }
  for (const Ticket ticket : overdue) {
    Refuse(ticket, absl::UnavailableError("OCI stayed busy or unreachable for too long"), now);
  }
  Settle(now);
}

}  // namespace provider
