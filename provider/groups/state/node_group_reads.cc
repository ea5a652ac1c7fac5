// The node group's handling of reads: squaring what OCI says with what we did.
#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "ocisdk/http/error.h"
#include "provider/groups/state/node_group.h"

namespace provider {

void NodeGroup::OnRead(const absl::StatusOr<Observation>& result, absl::Time now) {
  if (!result.ok()) {
    OnReadFailed(result.status(), now);
    Settle(now);
    return;
  }
  phase_ = result->phase;
  etag_ = result->etag;
  update_queued_ = result->update_queued;
  if (update_queued_) {
    ledger_.StillQueued(now);
    if (write_) write_->doubt_until = now + options_.timing.write_lag();
  }
  ObserveSize(gone() ? 0 : result->size, now);
  if (result->machines || gone()) {
    const std::vector<Machine> none;
    const std::vector<Machine>& machines = gone() ? none : *result->machines;
    if (roster_.Update(machines, result->server_time, now) && loaded_) last_change_ = now;
    machines_read_ = now;
    ObserveRemovals(now);
    ledger_.ReadMachines(machines);
  }
  if (write_ && now >= *write_->doubt_until) AbandonWrite();
  if (!loaded_) last_change_ = now;
  loaded_ = true;
  Settle(now);
  observed_ = result->server_time;

  if (reading_ == ReadFor::kPoll) {
    ObserveFailures(result->failures, now);
    poll_backoff_.Reset();
    SchedulePoll(now);
  } else if (reading_ != ReadFor::kRemoval) {
    resize_read_ = now;
  }
}

void NodeGroup::OnReadFailed(const absl::Status& status, absl::Time now) {
  if (reading_ == ReadFor::kPoll) {
    poll_backoff_.Failed(now);
    return;
  }
  const bool passing = ocisdk::IsPassing(status);
  if (reading_ != ReadFor::kRemoval) {
    resize_backoff_.Failed(now);
    if (!passing) RefuseResizes(status, now);
    return;
  }
  removal_backoff_.Failed(now);
  for (const Removal& removal : std::vector(removals_)) {
    if (!removal.sent && OwesRemoval(removal.instance) && (!passing || !removal.refusal.ok())) {
      Refuse(removal.ticket, removal.refusal.ok() ? status : removal.refusal, now);
    }
  }
}

void NodeGroup::ObserveSize(int size, absl::Time now) {
  const int before = ledger_.size();
  if (!ledger_.Read(size, now) || !loaded_) return;
  last_change_ = now;
  PollBy(now);
  const bool ours = write_ && before == write_->from && size == write_->to;
  if (!ours) ++outside_resizes_;
  events_.push_back(absl::StrCat(
      "size went from ", before, " to ", size,
      ours ? ", so the write whose reply was lost took effect" : " by someone else's doing"));
  // After someone else's resize nobody can tell whether ours came first. Taking it as applied
  // may lose a growth, which the autoscaler asks for again; the other guess may double it.
  if (ours || (write_ && write_->instance.empty())) {
    ledger_.Left(before, now);
    CommitWrite(observed_, now);
  }
}

void NodeGroup::ObserveRemovals(absl::Time now) {
  const auto left = [&](const InstanceId& id) {
    const Member* member = roster_.Find(id);
    return member == nullptr || !IsLive(member->machine.state);
  };
  if (write_ && !write_->instance.empty() && left(write_->instance)) {
    ledger_.Wrote(write_->from, write_->to, now);
    CommitWrite(observed_, now);
  }
  // Preempted, or removed by someone else. Whether the size fell with it is for reads to say.
  std::erase_if(removals_, [&](const Removal& removal) { return left(removal.instance); });

  if (removals_.empty() || removals_.front().refusal.ok()) return;
  const Removal refused = removals_.front();
  if (roster_.Find(refused.instance)->absent_since) {
    removals_.erase(removals_.begin());
  } else if (waiting_.contains(refused.ticket)) {
    Refuse(refused.ticket, refused.refusal, now);
  } else {
    // The others of that call were acknowledged too, and may still succeed.
    events_.push_back(
        absl::StrCat("keeping ", refused.instance.str(), ": ", refused.refusal.message()));
    removals_.erase(removals_.begin());
  }
}

void NodeGroup::ObserveFailures(const std::vector<LaunchFailure>& failures, absl::Time now) {
  std::erase_if(spent_failures_, [&](const auto& entry) { return entry.second <= now; });
  const bool was_starved = Starvation() != nullptr;
  for (const LaunchFailure& failure : failures) {
    // A lagging read may still show the failure of slots that are long gone.
    const bool spent = spent_failures_.contains(failure.id);
    if (!spent) open_failures_.insert(failure.id);
    const absl::Time until = failure.ongoing && !spent ? absl::InfiniteFuture() : failure.time;
    if (spent && until == absl::InfinitePast()) continue;
    slots_.Blame(failure.error, until);
    for (Drop& drop : drops_) {
      if (drop.slot.opened && *drop.slot.opened <= until) drop.slot.error = failure.error;
    }
  }
  if (const LaunchError* starved = Starvation(); starved != nullptr && !was_starved) {
    ++starvations_;
    events_.push_back(absl::StrCat("launches fail: ", starved->code, ": ", starved->message));
  }
}

void NodeGroup::SchedulePoll(absl::Time now) {
  const auto hopeful = [](const Slot& slot) { return !slot.error; };
  const bool awaited = std::ranges::any_of(slots_.all(), hopeful) || roster_.AnyBooting() ||
                       ledger_.behind() || write_;
  const bool moving = awaited || phase_ == PoolPhase::kMoving || !slots_.all().empty() ||
                      !lost_.empty() || OwesWrites() || roster_.AnyLeaving(now);
  const absl::Duration quiet = now - last_change_;
  idle_ = !moving;
  if (moving) {
    const absl::Duration longest = absl::Seconds(awaited && quiet < absl::Minutes(20) ? 5 : 30);
    poll_due_ =
        now + std::min(std::clamp(quiet / 4, absl::Seconds(1), longest), options_.timing.idle_poll);
    return;
  }
  // Each pool has its own period, so that their reads drift apart.
  const auto share = static_cast<double>(std::hash<std::string>()(options_.id.str()) % 1000) / 1000;
  poll_due_ = now + options_.timing.idle_poll * (1 - share / 4);
}

}  // namespace provider
