// The node group towards OCI: choosing the next action, and taking in how it ended.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "provider/groups/node_group.h"
#include "provider/model/description.h"

namespace provider {
namespace {

using Removal = RequestQueue::Removal;

// Soon enough to see most writes land, and late enough for OCI to have begun.
constexpr absl::Duration kPollAfterWrite = absl::Milliseconds(300);

}  // namespace

absl::Time NodeGroup::ResizeDue() const {
  const Write* write = write_.get();
  const bool wanted =
      write != nullptr ? !write->removes() && write_.repeatable() : queue_.WantsResize();
  if (!wanted || limits_.paused || left_ || awaits_poll_) return absl::InfiniteFuture();
  const bool shrinks = write != nullptr ? write->shrinks() : queue_.growths().empty();
  return std::max(resize_retry_.until(),
                  shrinks ? pool_.ShrinkPossibleFrom() : absl::InfinitePast());
}

absl::Time NodeGroup::RemovalDue() const {
  if (queue_.removals().empty() || limits_.paused || left_ || awaits_poll_)
    return absl::InfiniteFuture();
  const Removal& next = queue_.removals().front();
  // Each removal keeps the pool busy, so pods waiting for a growth would wait for all of them.
  const bool growth_first =
      !queue_.growths().empty() && Starvation() == nullptr && next.refusal.ok();
  const bool wanted = write_.get() != nullptr
                          ? write_.get()->removes() && write_.repeatable() && !next.withdrawn
                          : !growth_first;
  return wanted ? std::max(removal_retry_.until(), RemovalHeldUntil()) : absl::InfiniteFuture();
}

// OCI would fill the open places with the hosts that are given back. But it may take no shrink for
// a day, and such machines are dear.
absl::Time NodeGroup::RemovalHeldUntil() const {
  if (queue_.OwedShrink() == 0 || queue_.removals().empty()) return absl::InfinitePast();
  const Removal& next = queue_.removals().front();
  return !next.sent && deliveries_.ErrorOf(next.instance) ? next.asked + timing_.write_lag()
                                                          : absl::InfinitePast();
}

std::optional<Action> NodeGroup::Next(absl::Time now) {
  const std::optional<ReadFreshness::Read> read = reads_.TakeForResize(now);
  Expire(now);
  std::optional<Action> action;
  if (now >= ResizeDue()) action = PlanResize(read, now);
  if (!action && now >= RemovalDue()) action = PlanRemoval(now);
  if (!action && now >= PollDue()) action = reads_.Begin(ReadFor::kPoll, now);
  Settle(now);
  return action;
}

void NodeGroup::Expire(absl::Time now) {
  slots_.ExpireLost(now);
  // A Node may have registered since its machine was taken for unregistered.
  UndrainedCheck undrained(pool_, nodes_, now);
  Withdraw([&](const Removal& removal) {
    return undrained.Of(*pool_.machines().Find(removal.instance), removal.reason);
  });
  std::set<Ticket> overdue = queue_.Tickets(RequestQueue::kAll, false, now);
  if (!queue_.Tickets(RequestQueue::kAll, true, now).empty()) {
    write_.StopRepeating();
    // No read has settled the write, so no request in it may be sent again, however young.
    if (write_.DoubtIsOver(now)) {
      overdue.merge(queue_.Tickets(RequestQueue::kAll, true));
      AbandonWrite();
    }
  }
  if (!overdue.empty()) {
    Refuse(overdue,
           {.status = absl::UnavailableError("OCI stayed busy or unreachable for too long")}, now);
  }
  Settle(now);
}

std::optional<Action> NodeGroup::PlanResize(const std::optional<ReadFreshness::Read>& read,
                                            absl::Time now) {
  const Write* repeat = write_.get();
  if (queue_.OwedShrink() > 0 || (repeat != nullptr && repeat->shrinks())) {
    if (!read || read->purpose != ReadFor::kShrink) return reads_.Begin(ReadFor::kShrink, now);
  } else if (!read) {
    return reads_.Begin(
        pool_.ledger().AwaitsMachines(now) ? ReadFor::kGrowthAfterRemoval : ReadFor::kGrowth, now);
  }

  const int lowest = pool_.LowestSafeSize(read->began);
  if (!pool_.SizeIsCurrent(now) || (repeat != nullptr && repeat->to < lowest)) {
    PostponeResize(now);
    return std::nullopt;
  }
  if (gone() || pool_.etag().empty()) {
    Refuse(queue_.Tickets(RequestQueue::kResizes, false),
           {.status = absl::FailedPreconditionError(gone() ? "the pool has been deleted"
                                                           : "OCI sent no etag to guard a resize")},
           now);
    write_.StopRepeating();
    return std::nullopt;
  }
  if (repeat == nullptr) {
    RefuseImpossibleGrowths(now);
    if (const int reused = queue_.OffsetGrowthAgainstShrinks(); reused > 0) {
      // These are slots that OCI has been trying to fill all along.
      slots_.Open(reused, absl::InfinitePast());
      events_.emplace_back(event::SlotsReused{{}, reused});
    }
    const int to = std::max(SizeAfterResizes(), lowest);
    if (to == pool_.size()) {
      if (queue_.WantsResize()) PostponeResize(now);
      return std::nullopt;
    }
    queue_.MarkResizeSent(pool_.size() + queue_.OwedGrowth() - to);
    write_.Begin({}, pool_.size(), to);
  }
  if (write_.get()->shrinks()) pool_.OnNoShrinkWaiting();
  return WriteAction{*write_.get(), pool_.etag()};
}

void NodeGroup::RefuseImpossibleGrowths(absl::Time now) {
  const auto objection = [&] {
    if (pool_.phase() == PoolPhase::kStopped)
      return absl::FailedPreconditionError("the pool is stopped and launches nothing; start it");
    if (Target() - slots_.lost() > limits_.max + surge_) {
      return absl::OutOfRangeError(absl::StrCat("the size is now ", pool_.size(),
                                                ", so that growth would pass the maximum of ",
                                                limits_.max));
    }
    return SizeAfterResizes() > ceiling_
               ? absl::OutOfRangeError("that growth would now pass its family's maximum")
               : absl::OkStatus();
  };
  while (!queue_.growths().empty() && !objection().ok())
    Refuse({queue_.growths().back().ticket}, {.status = objection()}, now);
  Settle(now);
}

void NodeGroup::PostponeResize(absl::Time now) {
  resize_retry_.Failed(now);
  if (const absl::Time believed = pool_.ledger().BelievedFrom(); believed > now)
    resize_retry_.EndPauseBy(believed);
  queue_.ReleaseCallers(RequestQueue::kResizes);
}

std::optional<Action> NodeGroup::PlanRemoval(absl::Time now) {
  const Removal& next = queue_.removals().front();
  if (!reads_.ServesRemoval(next.asked, now)) return reads_.Begin(ReadFor::kRemoval, now);
  if (write_.get() != nullptr) return WriteAction{.write = *write_.get(), .reason = next.reason};

  // One that the read left out may be going already, by an attempt whose reply was lost.
  if (pool_.machines().Find(next.instance)->absent()) {
    removal_retry_.Failed(now);
    return std::nullopt;
  }
  // Someone may have shrunk the pool since the call was checked against the minimum.
  const auto counted = std::ranges::count_if(queue_.removals(), [&](const Removal& removal) {
    return removal.ticket == next.ticket && removal.counts_against_minimum;
  });
  const absl::Status minimum =
      CheckMinimum(SizeAfterResizes() + slots_.lost(), static_cast<int>(counted), limits_.min);
  if (next.counts_against_minimum && !minimum.ok()) {
    RefuseNextRemoval(minimum, now);
    return std::nullopt;
  }
  queue_.MarkRemovalSent();
  write_.Begin(next.instance, pool_.size(), std::max(0, pool_.size() - 1));
  return WriteAction{.write = *write_.get(), .reason = next.reason};
}

void NodeGroup::RefuseNextRemoval(const absl::Status& why, absl::Time now) {
  const Removal next = queue_.removals().front();
  if (queue_.IsOpen(next.ticket)) return Refuse({next.ticket}, {.status = why}, now);
  // The others of that call were acknowledged too, and may still succeed.
  Withdraw([&](const Removal& removal) {
    return removal.instance == next.instance ? why : absl::OkStatus();
  });
}

void NodeGroup::OnRead(const Observation& observation, absl::Time now) {
  events_.emplace_back(event::ReadSucceeded{});
  if (observation.update_queued) write_.OnStillQueued(now);
  if (const std::optional<int> before = pool_.ReadSize(observation, now))
    OnSizeChanged(*before, now);
  const bool with_machines = observation.machines || gone();
  // The size alone opens and closes places that are no machine's doing.
  if (all_or_nothing_ && !gone()) FitSlots(now);
  Deliveries::Places places = DeliveryPlaces();
  MachineSet::Changes changes;
  if (with_machines) {
    changes = pool_.ReadMachines(observation, now);
    if (changes.any || !loaded()) polls_.OnChange(now);
    ReportMachines(changes);
    ExpectReplacements(changes, now);
    SettleRemovals(now);
  }
  if (write_.DoubtIsOver(now)) AbandonWrite();
  // Before EndRead, so that new slots are dated from the previous read.
  FitSlots(now);
  FollowDeliveries(std::move(places), changes);
  Settle(now);
  pool_.EndRead(observation);
  reads_.OnSuccess(with_machines, now);

  if (reads_.purpose() != ReadFor::kPoll) return;
  OnFailures(observation.launches.failures, now);
  awaits_poll_ = false;
  if (const int growth = std::exchange(inherited_growth_, 0); growth > 0) {
    const Ticket ticket = queue_.Open();
    AddGrowth(ticket, growth, now);
    queue_.Close(ticket).IgnoreError();
  }
  Settle(now);
  polls_.OnPolled(Activity(now), now);
}

void NodeGroup::OnSizeChanged(int before, absl::Time now) {
  polls_.OnChange(now);
  polls_.PollBy(now);
  const Write* write = write_.get();
  const bool ours = write != nullptr && before == write->from && pool_.size() == write->to;
  events_.emplace_back(event::SizeChanged{{}, before, pool_.size(), !ours});
  if (!ours && pool_.size() > before) pool_.ExpectOthersMachines();
  // After someone else's resize nobody can tell whether ours came first. Taking it as applied
  // may lose a growth, which the autoscaler asks for again; the other guess may double it.
  if (ours || (write != nullptr && !write->removes())) {
    pool_.OnFoundApplied(*write, before, now);
    CommitUnanswered(now);
  }
}

void NodeGroup::ReportMachines(const MachineSet::Changes& changes) {
  for (const InstanceId& id : changes.failures) {
    if (const TrackedMachine* tracked = pool_.machines().Find(id);
        tracked != nullptr && tracked->machine.error)
      events_.emplace_back(event::MachineFailed{{}, id, *tracked->machine.error});
  }
  // One that is going at the first read may have been removed by the process before this one.
  if (!loaded() || gone()) return;
  for (const InstanceId& id : changes.departures) {
    const TrackedMachine* tracked = pool_.machines().Find(id);
    if (tracked == nullptr || (write_.get() != nullptr && write_.get()->instance == id)) continue;
    events_.emplace_back(
        event::MachineLost{{}, id, tracked->machine.type && tracked->machine.type->preemptible});
  }
}

// OCI replaces a dead machine for whoever had asked for it, which may be another cluster.
void NodeGroup::ExpectReplacements(const MachineSet::Changes& changes, absl::Time now) {
  for (const InstanceId& id : changes.departures) {
    const TrackedMachine* died = pool_.machines().Find(id);
    if (died == nullptr || (died->first_listed <= pool_.ours_since() &&
                            nodes_(*died, now).joins != NodeEvidence::Joins::kThisCluster))
      pool_.ExpectOthersMachines();
  }
}

void NodeGroup::FollowDeliveries(Deliveries::Places before, const MachineSet::Changes& changes) {
  if (!all_or_nothing_) return;
  if (!loaded()) return AdoptGrowth();
  for (const DeliveryId reopened :
       deliveries_.OnRead(std::move(before), DeliveryPlaces(), changes, pool_.machines()))
    slots_.Assign(1, reopened);
}

void NodeGroup::SettleRemovals(absl::Time now) {
  if (const Write* write = write_.get();
      write != nullptr && write->removes() && pool_.HasLeft(write->instance)) {
    pool_.OnAccepted(*write, now);
    CommitUnanswered(now);
  }
  // Preempted, or removed by someone else. Whether the size fell with it is for reads to say.
  queue_.EraseRemovals([&](const Removal& removal) {
    return pool_.HasLeft(removal.instance) ||
           (!removal.refusal.ok() && pool_.machines().Find(removal.instance)->absent());
  });
  if (!queue_.removals().empty() && !queue_.removals().front().refusal.ok())
    RefuseNextRemoval(absl::Status(queue_.removals().front().refusal), now);
}

void NodeGroup::OnFailures(const std::vector<LaunchFailure>& failures, absl::Time now) {
  const bool was_starved = Starvation() != nullptr;
  for (const SlotError& slot_error : slots_.OnFailures(failures, now)) queue_.NoteError(slot_error);
  if (const LaunchError* starved = Starvation(); starved != nullptr && !was_starved) {
    const auto cause = std::ranges::find(failures, *starved, &LaunchFailure::error);
    events_.emplace_back(
        event::LaunchesBeganToFail{{}, *starved, cause == failures.end() ? "" : cause->request_id});
  }
}

PollSchedule::Activity NodeGroup::Activity(absl::Time now) const {
  const auto may_be_filled = [](const Slot& slot) { return !slot.error; };
  if (std::ranges::any_of(slots_.all(), may_be_filled) || pool_.machines().AnyBooting() ||
      pool_.ledger().behind() || write_.get() != nullptr) {
    return PollSchedule::Activity::kAwaited;
  }
  const bool moving = pool_.phase() == PoolPhase::kMoving || !slots_.all().empty() ||
                      slots_.lost() > 0 || OwesWrites() || deliveries_.any_short() ||
                      pool_.machines().AnyLeaving(now);
  return moving ? PollSchedule::Activity::kMoving : PollSchedule::Activity::kIdle;
}

void NodeGroup::OnReadFailed(const Outcome& outcome, absl::Time now) {
  events_.emplace_back(event::ReadFailed{{}, outcome});
  if (reads_.purpose() == ReadFor::kPoll) {
    polls_.OnPollFailed(now);
  } else if (IsForResize(reads_.purpose())) {
    resize_retry_.Failed(now);
    if (!outcome.transient()) Refuse(queue_.Tickets(RequestQueue::kResizes, false), outcome, now);
  } else {
    removal_retry_.Failed(now);
    // No read has excused OCI's refusal, so it stands.
    if (const auto& removals = queue_.removals(); !removals.empty() && !removals[0].refusal.ok())
      Refuse({removals[0].ticket}, {.status = removals[0].refusal}, now);
    if (!outcome.transient()) Refuse(queue_.Tickets(RequestQueue::kRemovals, false), outcome, now);
  }
  Settle(now);
}

void NodeGroup::OnWrite(const Outcome& outcome, absl::Time now) {
  const Write write = *write_.get();
  const DeleteReason reason = ReasonForRemoval();
  const PendingWrite::Verdict verdict = write_.OnReply(outcome, now);
  polls_.OnChange(now);
  if (verdict != PendingWrite::Verdict::kApplied)
    events_.emplace_back(event::WriteFailed{{}, write, outcome});
  switch (verdict) {
    case PendingWrite::Verdict::kApplied:
      pool_.OnAccepted(write, now);
      CommitWrite(outcome.server_time, now);
      polls_.PollBy(now + kPollAfterWrite);
      events_.emplace_back(event::WriteApplied{{}, write, outcome.request_id, Target(), reason});
      break;
    case PendingWrite::Verdict::kInDoubt:
      (write.removes() ? removal_retry_ : resize_retry_).Failed(now);
      if (outcome.kind != Outcome::Kind::kUnknown) break;
      reads_.ForgetMachines();
      polls_.PollBy(now + kPollAfterWrite);
      break;
    case PendingWrite::Verdict::kNotApplied:
      write.removes() ? OnRemovalNotApplied(outcome, now) : OnResizeNotApplied(outcome, now);
      break;
  }
  Settle(now);
}

void NodeGroup::OnResizeNotApplied(const Outcome& outcome, absl::Time now) {
  // What was asked while the write was in flight has not been tried.
  const std::set<Ticket> growths = queue_.Tickets(RequestQueue::kGrowths, true);
  const std::set<Ticket> shrinks = queue_.Tickets(RequestQueue::kShrinks, true);
  AbandonWrite();
  if (outcome.kind == Outcome::Kind::kStale) return resize_retry_.Failed(now);
  if (!outcome.transient()) return Refuse(growths.empty() ? shrinks : growths, outcome, now);

  if (const LaunchError* starved = Starvation();
      starved != nullptr && outcome.kind == Outcome::Kind::kBusy) {
    Refuse(growths,
           {.status = absl::ResourceExhaustedError(absl::StrCat(
                "OCI still cannot fill the pool: ", starved->code, ": ", starved->message))},
           now);
  }
  PostponeResize(now);
}

void NodeGroup::OnRemovalNotApplied(const Outcome& outcome, absl::Time now) {
  const InstanceId instance = write_.get()->instance;
  AbandonWrite();
  if (outcome.transient()) {
    removal_retry_.Failed(now);
    queue_.ReleaseCallers(RequestQueue::kRemovals);
  } else {
    queue_.NoteRefusal(instance, outcome.status);
    reads_.ForgetMachines();
  }
}

void NodeGroup::CommitWrite(absl::Time server_time, absl::Time now) {
  slots_.Open(queue_.CommitSent(now), server_time);
  (write_.End().removes() ? removal_retry_ : resize_retry_).Reset();
}

void NodeGroup::CommitUnanswered(absl::Time now) {
  if (write_.get()->removes())
    events_.emplace_back(event::RemovalConfirmed{{}, write_.get()->instance, ReasonForRemoval()});
  CommitWrite(pool_.server_time(), now);
}

DeleteReason NodeGroup::ReasonForRemoval() const {
  const auto sent =
      std::ranges::find(queue_.removals(), write_.get()->instance, &Removal::instance);
  return sent == queue_.removals().end() ? DeleteReason::kScaleDown : sent->reason;
}

void NodeGroup::AbandonWrite() {
  write_.End();
  queue_.RequeueSent();
}

}  // namespace provider
