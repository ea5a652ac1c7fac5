#include "provider/fleet/shared_group.h"

#include <utility>

#include "base/status.h"

namespace provider {
namespace {

// Empty if the event tells of none.
std::optional<LaunchError> LaunchErrorIn(const Event& event) {
  if (const auto* began = std::get_if<event::LaunchesBeganToFail>(&event)) return began->error;
  if (const auto* failed = std::get_if<event::MachineFailed>(&event)) return failed->error;
  const auto* refused = std::get_if<event::WriteFailed>(&event);
  if (refused == nullptr || refused->outcome.kind != Outcome::Kind::kRefused) return std::nullopt;
  return LaunchError{refused->outcome.code, std::string(refused->outcome.status.message())};
}

// For want of a permission or of the base, or over the cluster's limit on node pools.
bool BarsEveryCreation(const Event& event, const LaunchError& error) {
  const auto* failed = std::get_if<event::WriteFailed>(&event);
  return failed != nullptr &&
         (absl::IsNotFound(failed->outcome.status) ||
          absl::IsPermissionDenied(failed->outcome.status) || error.IsOverLimitOrQuota());
}

}  // namespace

SharedGroup::SharedGroup(NodeGroup::Options options, std::string family, bool retired,
                         const base::Clock& clock, Snapshot& snapshot, const NodeRegistry& nodes,
                         base::WorkQueue& queue, EventLog& events)
    : id_(options.id),
      clock_(clock),
      snapshot_(snapshot),
      nodes_(nodes),
      queue_(queue),
      events_(events),
      group_(std::move(options), {}),
      outline_{.id = id_, .family = std::move(family), .retired = retired} {}

absl::Status SharedGroup::CheckIncrease(int delta, int surge) {
  const base::MutexLock lock(mutex_);
  group_.SetSurge(surge);
  return group_.CheckIncrease(delta);
}

absl::Status SharedGroup::Increase(int delta, absl::Time deadline) {
  return Submit(event::Answered::Call::kIncrease, delta, deadline,
                [&](NodeGroup& group, absl::Time now) { return group.Increase(delta, now); });
}

absl::Status SharedGroup::RefuseIncrease(int delta, const absl::Status& why) {
  return Submit(event::Answered::Call::kIncrease, delta, clock_.Now(),
                [&](NodeGroup&, absl::Time) { return why; });
}

absl::Status SharedGroup::DecreaseTarget(int delta, absl::Time deadline) {
  return Submit(event::Answered::Call::kDecreaseTarget, delta, deadline,
                [&](NodeGroup& group, absl::Time now) { return group.DecreaseTarget(delta, now); });
}

absl::Status SharedGroup::Delete(const std::vector<Deletion>& deletions, absl::Time deadline) {
  return Submit(event::Answered::Call::kDelete, static_cast<int>(deletions.size()), deadline,
                [&](NodeGroup& group, absl::Time now) { return group.Delete(deletions, now); });
}

absl::Status SharedGroup::Submit(event::Answered::Call call, int amount, absl::Time deadline,
                                 const Request& request) {
  const base::MutexLock lock(mutex_);
  const int before = group_.Target();
  const absl::StatusOr<Ticket> ticket = request(group_, clock_.Now());
  absl::Status answer = ticket.status();
  Publish();
  queue_.Wake();
  if (ticket.ok()) {
    changed_.WaitFor(mutex_, deadline - clock_.Now(), [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      return !group_.Undecided(*ticket, clock_.Now());
    });
    answer = group_.Answer(*ticket, clock_.Now());
    Publish();
  }
  Report(event::Answered{{}, call, amount, answer, before, group_.Target(), group_.OwesWrites()});
  return base::WithContext(answer, id_.str());
}

void SharedGroup::Apply(const std::function<void(NodeGroup&, absl::Time)>& step) {
  const base::MutexLock lock(mutex_);
  step(group_, clock_.Now());
  Publish();
}

void SharedGroup::Reschedule(const std::function<void(PollSchedule&, absl::Time)>& step) {
  const base::MutexLock lock(mutex_);
  step(group_.polls(), clock_.Now());
  poll_due_.Set(group_.PollDue());
}

void SharedGroup::Configure(const PoolSummary& pool, std::shared_ptr<const PoolProfile> profile,
                            int min, int max, const std::vector<Event>& events) {
  const base::MutexLock lock(mutex_);
  // Whoever pauses a pool may put its drained nodes back to work.
  if (profile->paused) group_.WithdrawRemovals(clock_.Now());
  group_.SetLimits({min, max, profile->paused});
  group_.SetAllOrNothing(profile->all_or_nothing);
  outline_.pool = pool.id;
  outline_.name = base::Printable(pool.name);
  outline_.compartment = pool.compartment;
  outline_.cluster = pool.cluster;
  outline_.profile = std::move(profile);
  for (const Event& event : events) Report(event);
  Publish();
}

bool SharedGroup::OwesWrites() const {
  const base::MutexLock lock(mutex_);
  return group_.OwesWrites();
}

Counts SharedGroup::Count() const {
  const base::MutexLock lock(mutex_);
  return group_.Count(clock_.Now());
}

EventSummary SharedGroup::summary() const {
  const base::MutexLock lock(mutex_);
  return summary_;
}

void SharedGroup::Report(const Event& event) {
  const absl::Time now = clock_.WallNow();
  events_.Add(id_, outline_.name, event, summary_.Add(event, now), now);
  const std::optional<LaunchError> error = LaunchErrorIn(event);
  if (!error || !outline_.profile) return;
  const bool of_creation = outline_.pool.empty() && BarsEveryCreation(event, *error);
  if (of_creation || error->IsOutOfResources())
    shortage_ = {clock_.Now(), outline_.profile, *error, of_creation};
}

void SharedGroup::Publish() {
  for (const Event& event : group_.TakeEvents()) Report(event);
  write_due_.Set(group_.WriteDue());
  poll_due_.Set(group_.PollDue());
  changed_.NotifyAll();
  // After its last view, the id may belong to a new group for the same pool.
  if (!outline_.profile || !group_.loaded() ||
      (group_.left() && published_ != Published::kAsOurs)) {
    return;
  }
  if (published_ == Published::kNever) Report(event::Joined{{}, outline_.name, group_.Target()});
  published_ = group_.left() ? Published::kAsLeft : Published::kAsOurs;

  GroupView view = outline_;
  view.limits = group_.VisibleLimits();
  view.target = group_.Target();
  const Counts counts = group_.Count(clock_.Now());
  view.owed_decrease = counts.owed_shrink + static_cast<int>(counts.owed_removals.size());
  view.size_in_oci = group_.SizeInOci();
  view.gone = group_.gone() || group_.left();
  view.cycling = group_.cycling();
  view.slots = group_.ListSlots();
  // A shortage goes on for as long as OCI keeps trying.
  const auto failed =
      std::ranges::find_if(view.slots, [](const Slot& slot) { return slot.error.has_value(); });
  if (shortage_ && failed != view.slots.end() && failed->error->IsOutOfResources())
    shortage_ = {clock_.Now(), shortage_->profile, *failed->error};
  view.shortage = shortage_;
  view.machines = std::make_shared<std::vector<MachineView>>(
      nodes_.WithRevisions(group_.Machines(clock_.Now())));
  snapshot_.Publish(std::move(view));
}

}  // namespace provider
