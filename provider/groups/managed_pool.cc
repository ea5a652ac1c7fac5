#include "provider/groups/managed_pool.h"

#include <glog/logging.h>

#include <algorithm>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "ocisdk/http/error.h"
#include "provider/gpu/inventory.h"

namespace provider {
namespace {

// A write that takes longer is treated as one whose reply was lost.
constexpr absl::Duration kWriteTimeout = absl::Seconds(20);
constexpr absl::Duration kReadTimeout = absl::Seconds(30);
constexpr absl::Duration kCapacityReportTimeout = absl::Seconds(2);
constexpr size_t kMaxSuspects = 1000;

std::string NewRunId() {
  std::random_device random;
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad8), absl::Hex(random(), absl::kZeroPad8));
}

}  // namespace

Load LoadOf(const absl::Status& read) {
  if (read.ok()) return Load::kLoaded;
  return ocisdk::IsPassing(read) ? Load::kUnreachable : Load::kRefused;
}

ManagedPool::ManagedPool(const PoolSpec& spec, std::shared_ptr<const Policy> policy,
                         const Context& context)
    : id_(spec.id),
      context_(context),
      backend_(context.cloud.Open(id_)),
      policy_(std::move(policy)),
      spec_(spec),
      group_({id_,
              NewRunId(),
              {policy_->settings.read_lag, policy_->settings.refresh_interval},
              backend_->HonoursRetryTokens()},
             {}),
      description_(absl::UnavailableError("the pool has not been described")) {}

void ManagedPool::Reconfigure(const PoolSpec& spec, const std::shared_ptr<const Policy>& policy) {
  const std::lock_guard lock(mutex_);
  if (spec.min == spec_.min && spec.max == spec_.max && policy == policy_) return;
  spec_ = spec;
  policy_ = policy;
  if (load_ != Load::kLoaded) return;
  RebuildProfile();
  Publish();
}

void ManagedPool::Retire() {
  const std::lock_guard lock(mutex_);
  LOG(INFO) << id_ << ": no longer managed"
            << (group_.OwesWrites() ? "; dropping what it was owed" : "");
  group_.SetLimits({.paused = true});
  if (const auto view = context_.snapshot.Group(id_)) {
    auto last = std::make_shared<GroupView>(*view);
    last->gone = true;
    context_.snapshot.Publish(std::move(last), {});
  }
  retired_ = true;
}

absl::Status ManagedPool::Submit(const std::string& what, absl::Time deadline,
                                 const Request& request) {
  std::unique_lock lock(mutex_);
  const int before = group_.Target();
  const absl::StatusOr<NodeGroup::Ticket> ticket = request(context_.clock.Now());
  absl::Status status = ticket.status();
  Publish();
  lock.unlock();
  context_.reconciler.Wake();
  lock.lock();
  if (ticket.ok()) {
    changed_.wait_for(lock, ocisdk::BoundedWait(deadline - context_.clock.Now()),
                      [&] { return !group_.Undecided(*ticket); });
    status = group_.Answer(*ticket, context_.clock.Now());
    Publish();
  }
  LOG(INFO) << id_ << ": asked to " << what << ": "
            << (status.ok() ? absl::StrCat("target ", before, " -> ", group_.Target(),
                                           group_.OwesWrites() ? ", with writes owed to OCI" : "")
                            : absl::StrCat("refused: ", status.message()));
  return ocisdk::WithContext(status, id_.str());
}

absl::Status ManagedPool::LookBeforeGrowing(int delta, absl::Time deadline) {
  std::unique_lock lock(mutex_);
  if (!profile_->check_capacity || !description_.ok() || description_->several_shapes ||
      description_->several_sizes || description_->overridden ||
      !group_.CheckIncrease(delta).ok()) {
    return absl::OkStatus();
  }
  const PoolDescription description = *description_;
  lock.unlock();

  const absl::Time now = context_.clock.Now();
  const absl::StatusOr<bool> room = context_.cloud.HasRoom(
      description, {now + std::min(kCapacityReportTimeout, (deadline - now) / 2), true});
  LOG_IF(WARNING, !room.ok()) << id_
                              << ": growing without a capacity report: " << room.status().message();
  if (room.value_or(true)) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("OCI reports no capacity for ",
                                                   ocisdk::Printable(description.shape.name),
                                                   " in any placement of the pool"));
}

absl::Status ManagedPool::Increase(int delta, absl::Time deadline) {
  const absl::Status room = LookBeforeGrowing(delta, deadline);
  return Submit(absl::StrCat("grow by ", delta), deadline,
                [&](absl::Time now) { return room.ok() ? group_.Increase(delta, now) : room; });
}

absl::Status ManagedPool::DecreaseTarget(int delta, absl::Time deadline) {
  return Submit(absl::StrCat("change the target by ", delta), deadline,
                [&](absl::Time now) { return group_.DecreaseTarget(delta, now); });
}

absl::Status ManagedPool::Delete(const std::vector<Victim>& victims, absl::Time deadline) {
  return Submit(absl::StrCat("delete ", victims.size(), " node(s)"), deadline,
                [&](absl::Time now) { return group_.Delete(victims, now); });
}

void ManagedPool::ForgetUnsentRemovals() {
  const std::lock_guard lock(mutex_);
  if (!group_.OwesWrites()) return;
  group_.ForgetUnsentRemovals(context_.clock.Now());
  Publish();
}

bool ManagedPool::Present(const InstanceId& instance, absl::string_view provider_id) {
  const std::lock_guard lock(mutex_);
  const Roster::Sighting sighting = group_.Present(instance, provider_id, context_.clock.Now());
  if (sighting == Roster::Sighting::kChanged) Publish();
  return sighting != Roster::Sighting::kRejected;
}

void ManagedPool::CheckInventory(const NodeRef& node, const NodeTemplate& promised) {
  for (const auto& [key, inventory] : promised.annotations) {
    const std::string* real = node.annotation(key.c_str());
    if (real == nullptr || inventory_checked_.exchange(true)) continue;
    const std::string shortfall = InventoryShortfall(inventory, *real);
    LOG_IF(WARNING, !shortfall.empty())
        << id_ << ": node " << ocisdk::Printable(node.name) << ": " << shortfall;
  }
}

void ManagedPool::Suspect(absl::string_view provider_id, absl::string_view name) {
  {
    const std::lock_guard lock(mutex_);
    const absl::Time now = context_.clock.Now();
    // A Node that names an OCID is certainly none of the machines that we know.
    if (!absl::StrContains(provider_id, "ocid1.")) group_.PresentUnmatched(now);
    if (suspects_.size() >= kMaxSuspects) suspects_.erase(suspects_.begin());
    if (!suspects_.insert(ocisdk::Printable(absl::StrCat(provider_id, " ", name))).second) return;
    group_.PollBy(std::max(now, observed_ + absl::Seconds(2)));
  }
  context_.reconciler.Wake();
}

void ManagedPool::CompareWithListing(const PoolSummary* listed) {
  const std::lock_guard lock(mutex_);
  if (listed == nullptr ? !summary_.gone : *listed != summary_) {
    group_.PollBy(context_.clock.Now());
  } else if (!read_trouble_ || !read_trouble_->lasting) {
    confirmed_ = context_.clock.Now();
  }
}

void ManagedPool::SetOutage(bool outage) {
  const std::lock_guard lock(mutex_);
  group_.SetOutage(outage);
}

PoolStatus ManagedPool::Status() const {
  const std::lock_guard lock(mutex_);
  const absl::Time now = context_.clock.Now();
  return {.spec = spec_,
          .view = load_ == Load::kLoaded ? context_.snapshot.Group(id_) : nullptr,
          .summary = summary_,
          .description = description_,
          .tally = group_.Count(now),
          .age = now - std::max(observed_, confirmed_),
          .read_trouble = read_trouble_,
          .write_trouble = write_trouble_};
}

PoolSummary ManagedPool::summary() const {
  const std::lock_guard lock(mutex_);
  return summary_;
}

Load ManagedPool::load() const {
  const std::lock_guard lock(mutex_);
  return load_;
}

bool ManagedPool::OwesWrites() const {
  const std::lock_guard lock(mutex_);
  return group_.OwesWrites();
}

Place ManagedPool::place() const {
  const std::lock_guard lock(mutex_);
  return {*KindOf(id_), summary_.compartment};
}

Job::Due ManagedPool::NextDue() const {
  const std::lock_guard lock(mutex_);
  return {group_.WriteDue(), group_.PollDue()};
}

void ManagedPool::RunTurn() {
  // The write follows its read in the same turn, so that no queue stands between them.
  for (int step = 0; step < 2; ++step) {
    std::unique_lock lock(mutex_);
    const absl::Time now = context_.clock.Now();
    if (step > 0 && group_.WriteDue() > now) return;
    const std::optional<Action> action = group_.Next(now);
    Publish();
    lock.unlock();
    if (!action) return;

    const ocisdk::CallOptions options{now + kWriteTimeout, true};
    if (const auto* resize = std::get_if<ResizeAction>(&*action)) {
      return Write(absl::StrCat("resize from ", resize->from, " to ", resize->to),
                   backend_->Resize(resize->to, resize->etag, resize->retry_token, options));
    }
    if (const auto* remove = std::get_if<RemoveAction>(&*action)) {
      return Write(absl::StrCat("terminate ", remove->instance.str()),
                   backend_->Remove(remove->instance, remove->retry_token, options));
    }
    const ReadFor purpose = std::get<ReadAction>(*action).purpose;
    Read(purpose);
    if (purpose == ReadFor::kPoll) return context_.on_poll(*this);
  }
}

void ManagedPool::Read(ReadFor purpose) {
  const absl::StatusOr<PoolReading> reading =
      backend_->Read(purpose, {context_.clock.Now() + kReadTimeout, purpose != ReadFor::kPoll});
  const std::lock_guard lock(mutex_);
  const absl::Time now = context_.clock.Now();
  const absl::Status& status = reading.status();
  if (Note(status, read_trouble_) && !absl::IsCancelled(status)) {
    LOG_IF(INFO, status.ok()) << id_ << ": readable again";
    LOG_IF(WARNING, !status.ok()) << id_ << ": cannot be read, will retry: " << status.message();
  }
  if (!reading.ok()) {
    group_.OnRead(status, now);
    if (load_ != Load::kLoaded) load_ = LoadOf(status);
    return Publish();
  }

  group_.OnRead(reading->observation, now);
  observed_ = now;
  if (purpose == ReadFor::kPoll) {
    LOG_IF(WARNING, reading->summary.gone && !summary_.gone) << id_ << ": has been deleted in OCI";
    summary_ = reading->summary;
    if (reading->description) TakeDescription(*reading->description);
    RebuildProfile();
    LOG_IF(INFO, load_ != Load::kLoaded)
        << id_ << ": managing \"" << ocisdk::Printable(summary_.name) << "\" at size "
        << group_.Target();
    load_ = Load::kLoaded;
  }
  Publish();
}

bool ManagedPool::Note(const absl::Status& outcome, std::optional<Trouble>& trouble) const {
  const absl::StatusCode before =
      trouble && trouble->lasting ? trouble->error.code() : absl::StatusCode::kOk;
  if (!outcome.ok()) {
    trouble = {outcome, context_.clock.WallNow()};
  } else if (trouble) {
    trouble->lasting = false;
  }
  return outcome.code() != before;
}

void ManagedPool::TakeDescription(const absl::StatusOr<PoolDescription>& description) {
  const absl::Status& status = description.status();
  // Through an outage the last template is better than none. After a definite error it is wrong.
  if (!description_.ok() || !ocisdk::IsPassing(status)) {
    description_ = description;
  }
  if (description.ok()) return describe_backoff_.Reset();
  describe_backoff_.Failed(context_.clock.Now());
  group_.PollBy(describe_backoff_.until());
}

void ManagedPool::RebuildProfile() {
  auto profile = std::make_shared<PoolProfile>(BuildProfile(summary_, description_, *policy_));
  for (const std::string& warning : profile->warnings) {
    LOG_IF(WARNING, !profile_ || std::ranges::count(profile_->warnings, warning) == 0)
        << id_ << ": " << warning;
  }
  if (profile_ && profile_->node.ok() && profile->node.ok() &&
      profile_->node->annotations != profile->node->annotations) {
    inventory_checked_ = false;
  }
  LOG_IF(INFO, profile->paused != (profile_ && profile_->paused))
      << id_ << (profile->paused ? ": paused" : ": resumed");
  // Whoever pulls the brake may put drained nodes back to work.
  if (profile->paused) group_.ForgetUnsentRemovals(context_.clock.Now());
  group_.SetLimits({spec_.min, spec_.max, profile->paused || retired_});
  profile_ = std::move(profile);
}

void ManagedPool::Write(const std::string& what, const absl::StatusOr<ocisdk::ReplyInfo>& result) {
  const std::lock_guard lock(mutex_);
  const absl::Status& status = result.status();
  const bool repeated = !Note(status, write_trouble_);
  if (result.ok()) {
    group_.OnWrite(result->server_time, context_.clock.Now());
    LOG(INFO) << id_ << ": " << what << ": accepted, target " << group_.Target()
              << " [opc-request-id " << result->request_id << "]";
  } else {
    LOG_IF(WARNING, !repeated || !ocisdk::IsBusy(status) || VLOG_IS_ON(1))
        << id_ << ": " << what << ": " << status.message();
    group_.OnWrite(status, context_.clock.Now());
  }
  Publish();
}

void ManagedPool::Publish() {
  for (const std::string& event : group_.TakeEvents()) LOG(INFO) << id_ << ": " << event;
  changed_.notify_all();
  if (load_ != Load::kLoaded || retired_) return;

  const absl::Time now = context_.clock.Now();
  std::vector<MachineKeys> machines;
  machines.reserve(group_.roster().members().size());
  for (const auto& [id, member] : group_.roster().members()) {
    const std::string provider_id = member.provider_id.value_or("");
    machines.push_back({id_, id, absl::AsciiStrToLower(member.machine.name),
                        absl::EndsWith(provider_id, id.str()) ? "" : provider_id,
                        member.machine.state == MachineState::kTerminated,
                        group_.IsLeaving(member, now), member.HasNode(now),
                        member.machine.availability_domain, member.machine.fault_domain});
  }
  context_.snapshot.Publish(
      std::make_shared<GroupView>(GroupView{.id = id_,
                                            .name = ocisdk::Printable(summary_.name),
                                            .compartment = summary_.compartment,
                                            .limits = group_.VisibleLimits(),
                                            .target = group_.Target(),
                                            .gone = group_.gone(),
                                            .instances = group_.Instances(now),
                                            .profile = profile_}),
      std::move(machines));
}

}  // namespace provider
