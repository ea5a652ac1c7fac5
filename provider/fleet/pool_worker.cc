#include "provider/fleet/pool_worker.h"

#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

// A write that takes longer is treated as one whose reply was lost.
constexpr absl::Duration kWriteTimeout = absl::Seconds(20);
// However many unknown Nodes claim the pool.
constexpr absl::Duration kPauseBetweenRequestedPolls = absl::Seconds(2);

std::string NewRunId() {
  std::random_device random;
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad8), absl::Hex(random(), absl::kZeroPad8));
}

NodeGroup::Options GroupOptions(const GroupId& id, PoolKind kind, const PoolBackend& backend,
                                const Settings& settings, const NodeRegistry& nodes) {
  NodeGroup::Options options{.id = id,
                             .run = NewRunId(),
                             .timing = {settings.read_lag, settings.refresh_interval},
                             .retry_tokens = backend.HonoursRetryTokens()};
  options.nodes = nodes.LookupFor(options.id, kind);
  return options;
}

}  // namespace

SyncState SyncStateOf(const std::optional<absl::Status>& read) {
  if (!read) return SyncState::kUntried;
  if (read->ok()) return SyncState::kLoaded;
  return OutcomeOf(*read).transient() ? SyncState::kUnreachable : SyncState::kRefused;
}

PoolWorker::PoolWorker(const GroupId& id, const DesiredGroup& desired, const FleetInputs& inputs,
                       const Context& context, PollObserver on_poll)
    : pool_(desired.spec.id),
      kind_(KindOf(pool_).value_or(PoolKind::kNodePool)),
      member_(desired.member ? std::make_shared<FamilyMember>(desired.member, pool_) : nullptr),
      family_(desired.family),
      retired_(desired.retired),
      context_(context),
      on_poll_(std::move(on_poll)),
      backend_(member_ ? context.families->Open(member_) : context.cloud.Open(pool_)),
      group_(GroupOptions(id, kind_, *backend_, inputs.config->settings, context.nodes), family_,
             retired_, context.clock, context.snapshot, context.nodes, context.queue,
             context.events),
      spec_(desired.spec),
      profiles_(inputs, std::bind_front(&BootCache::Read, &context.boots)) {}

void PoolWorker::Leave(const std::vector<std::shared_ptr<PoolWorker>>& successors) {
  const auto has_pool = [own = pool()](const auto& other) {
    return !own.empty() && other->pool() == own;
  };
  const auto has_id = [&](const auto& other) { return other->id() == id(); };
  const NodeGroup::Succession goes_on{std::ranges::any_of(successors, has_pool),
                                      std::ranges::any_of(successors, has_id)};
  std::optional<NodeGroup> last;
  group_.Apply([&](NodeGroup& group, absl::Time) {
    group.Leave(goes_on);
    last.emplace(group);
  });
  if (!last) return;
  const std::shared_ptr<const GroupView> view = context_.snapshot.Group(id());
  for (const std::shared_ptr<PoolWorker>& other : successors) {
    const NodeGroup::Succession what{has_pool(other), has_id(other)};
    if (!what.pool && !what.growth) continue;
    other->group_.Apply(
        [&](NodeGroup& group, absl::Time now) { group.TakeOver(*last, what, now); });
    if (!what.pool || !view || view->pool != pool()) continue;
    // So that its machines are in a group, and count against their limits, before its first read.
    const PoolSummary known = summary();
    const base::MutexLock lock(other->mutex_);
    other->took_over_ = true;
    other->group_.Configure(known, view->profile, other->spec_.min, other->spec_.max, {});
  }
}

void PoolWorker::Reconfigure(const DesiredGroup& desired, const FleetInputs& inputs) {
  const PoolSpec& spec = desired.spec;
  if (member_ && member_->Update(desired.member, spec.id)) RequestPoll();
  const base::MutexLock lock(mutex_);
  const std::shared_ptr<const PoolProfile> before = profiles_.profile();
  const std::vector<Event> events = profiles_.SetInputs(inputs);
  const bool changed =
      profiles_.profile() != before || spec.min != spec_.min || spec.max != spec_.max;
  spec_ = spec;
  if (changed && before)
    group_.Configure(profiles_.summary(), profiles_.profile(), spec.min, spec.max, events);
}

void PoolWorker::CompareWithListing(const PoolSummary* listed) {
  const PoolSummary last = summary();
  // A member's name and tags are its plan's.
  const bool differs = listed == nullptr ? !last.gone && !last.id.empty()
                       : member_         ? listed->fingerprint != last.fingerprint
                                         : *listed != last;
  const bool instances_came = listed != nullptr && awaits_instances_ &&
                              !context_.cloud.IsListingInstances(last.compartment);
  if (differs || instances_came) {
    group_.Reschedule([](PollSchedule& polls, absl::Time now) { polls.PollBy(now); });
  } else if (const auto failure = group_.summary().read_failure; !failure || !failure->lasting) {
    last_confirmed_.Set(context_.clock.Now());
  }
}

void PoolWorker::RequestPoll() {
  poll_requested_ = true;
  context_.queue.Wake();
}

PoolSummary PoolWorker::summary() const {
  const base::MutexLock lock(mutex_);
  return profiles_.summary();
}

absl::StatusOr<PoolDescription> PoolWorker::description() const {
  const base::MutexLock lock(mutex_);
  return profiles_.description();
}

PoolStatus PoolWorker::Status() const {
  const base::MutexLock lock(mutex_);
  PoolStatus status{.id = id(),
                    .kind = kind_,
                    .spec = {pool(), spec_.min, spec_.max},
                    .family = family_,
                    .retired = retired_,
                    .awaits_instances = awaits_instances_,
                    .view = sync_ == SyncState::kLoaded || took_over_
                                ? context_.snapshot.Group(group_.id())
                                : nullptr,
                    .summary = profiles_.summary(),
                    .description = profiles_.description(),
                    .counts = group_.Count(),
                    .events = group_.summary(),
                    .age = context_.clock.Now() - std::max(last_read_.Get(), last_confirmed_.Get()),
                    .server_time = server_time_.Get()};
  if (status.view) {
    status.cost =
        CostOf(*status.view, status.description.ok() ? status.description->Type() : std::nullopt,
               profiles_.config().catalog.prices);
  }
  return status;
}

base::Job::Due PoolWorker::NextDue() const {
  Due due = group_.NextDue();
  if (poll_requested_) due.routine = absl::InfinitePast();
  return due;
}

void PoolWorker::RunTurn() {
  if (poll_requested_.exchange(false)) {
    group_.Reschedule([&](PollSchedule& polls, absl::Time now) {
      polls.PollBy(std::max(now, last_read_.Get() + kPauseBetweenRequestedPolls));
    });
  }
  // A write follows its read in the same turn, so that no queue stands between them.
  for (int step = 0; step < 2; ++step) {
    const std::optional<Action> action = NextAction(step > 0);
    if (!action) return;
    if (const auto* write = std::get_if<WriteAction>(&*action)) return Send(*write);
    const ReadFor purpose = std::get<ReadAction>(*action).purpose;
    const SyncState sync = Read(purpose);
    if (purpose == ReadFor::kPoll) return on_poll_(*this, sync);
  }
}

std::optional<Action> PoolWorker::NextAction(bool only_write) {
  std::optional<Action> action;
  const auto decide = [&](std::optional<int> ceiling) {
    group_.Apply([&](NodeGroup& group, absl::Time now) {
      if (ceiling) group.SetCeiling(*ceiling);
      if (!only_write || group.WriteDue() <= now) action = group.Next(now);
    });
  };
  if (member_) {
    const base::MutexLock lock(context_.family_mutex);
    decide(context_.snapshot.CeilingOf(id(), family_));
  } else {
    decide(std::nullopt);
  }
  return action;
}

SyncState PoolWorker::Read(ReadFor purpose) {
  const absl::StatusOr<PoolReading> reading =
      backend_->Read(purpose, {context_.clock.Now() + kLongestRead, purpose != ReadFor::kPoll});
  // First, so that the group is never published without a profile, or resized once it is paused.
  if (reading.ok() && purpose == ReadFor::kPoll) Describe(*reading);
  group_.Apply([&](NodeGroup& group, absl::Time now) {
    if (!reading.ok()) return group.OnReadFailed(OutcomeOf(reading.status()), now);
    last_read_.Set(now);
    server_time_.Set(reading->observation.server_time);
    group.OnRead(reading->observation, now);
    if (describe_retry_.failing() && reading->description)
      group.polls().PollBy(describe_retry_.until());
  });
  if (reading.ok() && purpose == ReadFor::kPoll) awaits_instances_ = reading->awaits_instances;
  const SyncState sync = SyncStateOf(reading.status());
  if (sync_ != SyncState::kLoaded) sync_ = sync;
  return sync;
}

void PoolWorker::Describe(const PoolReading& reading) {
  if (reading.description) {
    reading.description->ok() ? describe_retry_.Reset()
                              : describe_retry_.Failed(context_.clock.Now());
  }
  const base::MutexLock lock(mutex_);
  const std::vector<Event> events = profiles_.SetPool(reading.summary, reading.description);
  group_.Configure(reading.summary, profiles_.profile(), spec_.min, spec_.max, events);
}

void PoolWorker::Send(const WriteAction& action) {
  const Write& write = action.write;
  if (write.removes() && action.reason == DeleteReason::kScaleDown) {
    const absl::Status drained =
        context_.check_drained(write.instance, context_.nodes.NodeNameOf(write.instance));
    if (!drained.ok()) {
      return group_.Apply([&](NodeGroup& group, absl::Time now) {
        group.OnWrite({Outcome::Kind::kBusy, drained}, now);
        if (absl::IsAborted(drained)) group.WithdrawRemovals({write.instance}, drained, now);
      });
    }
  }
  const ocisdk::CallOptions options{context_.clock.Now() + kWriteTimeout, true};
  const Outcome outcome = write.removes()
                              ? backend_->Remove(write.instance, write.retry_token, options)
                              : backend_->Resize(write.to, action.etag, write.retry_token, options);
  group_.Apply([&](NodeGroup& group, absl::Time now) { group.OnWrite(outcome, now); });
}

}  // namespace provider
