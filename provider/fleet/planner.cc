#include "provider/fleet/planner.h"

#include "provider/replacement/outdated.h"

namespace provider {
namespace {

// Limits are read, and shortages lapse, without any change to the fleet.
constexpr absl::Duration kPlanKeptFor = absl::Seconds(1);

}  // namespace

Planner::Planner(const Settings& settings, const Snapshot& snapshot, OfferingBook& book,
                 EventLog& events, const base::Clock& clock)
    : rules_(RulesFor(settings)),
      snapshot_(snapshot),
      book_(book),
      events_(events),
      clock_(clock),
      progress_{MoveBack(settings.move_back)} {}

Inputs Planner::Gather() {
  version_ = snapshot_.version();
  gathered_ = clock_.Now();
  Inputs inputs{.fleet = snapshot_.Read(), .now = gathered_};
  inputs.offerings = book_.OfferingsOf(inputs.fleet.groups);
  inputs.fleet.groups = ShownGroups(inputs.fleet.groups);
  if (slices_readable_) inputs.with_devices = with_devices_;
  return inputs;
}

std::shared_ptr<const Plan> Planner::Current() {
  const base::MutexLock lock(mutex_);
  if (version_ != snapshot_.version() || clock_.Now() - gathered_ >= kPlanKeptFor)
    plan_ = std::make_shared<const Plan>(MakePlan(rules_, Gather(), progress_));
  return plan_;
}

void Planner::BeginLoop() {
  const Inputs inputs = Gather();
  with_devices_.clear();
  if (const auto news = Advance(progress_, inputs))
    events_.Add(news->group, news->name, news->event, true, clock_.WallNow());
  plan_ = std::make_shared<const Plan>(MakePlan(rules_, inputs, progress_));
  ++loops_;
}

void Planner::OnRefresh() {
  const base::MutexLock lock(mutex_);
  BeginLoop();
  refreshed_ = true;
}

void Planner::OnListing() {
  const base::MutexLock lock(mutex_);
  if (!std::exchange(refreshed_, false)) BeginLoop();
}

void Planner::SetSlicesReadable(bool readable) {
  const base::MutexLock lock(mutex_);
  slices_readable_ = readable;
}

void Planner::OnDevices(const InstanceId& machine) {
  const base::MutexLock lock(mutex_);
  with_devices_.insert(machine);
}

}  // namespace provider
