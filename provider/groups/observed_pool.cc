#include "provider/groups/observed_pool.h"

#include <algorithm>
#include <utility>

namespace provider {

std::optional<int> ObservedPool::ReadSize(const Observation& observation, absl::Time now) {
  phase_ = observation.phase;
  cycling_ = observation.cycling;
  etag_ = observation.etag;
  update_queued_ = observation.update_queued;
  if (update_queued_) ledger_.OnStillQueued(now);

  const int shown = gone() ? 0 : observation.size;
  if (shown > std::exchange(size_last_read_, shown)) launches_.OnGrowth(now);
  launches_.OnPhase(phase_, now);
  launches_.OnLaunches(observation.launches, observation.server_time, now);

  const int before = size();
  return ledger_.OnSize(shown, now) && loaded_ ? std::optional(before) : std::nullopt;
}

MachineSet::Changes ObservedPool::ReadMachines(const Observation& observation, absl::Time now) {
  const std::vector<Machine> none;
  const std::vector<Machine>& machines = gone() ? none : *observation.machines;
  MachineSet::Changes changes = machines_.Update(machines, observation.server_time, now);
  if (changes.arrival || !changes.departures.empty()) launches_.OnMachinesChanged(now);
  if (!update_queued_) ledger_.OnMachines(machines, now);
  return changes;
}

void ObservedPool::EndRead(const Observation& observation) {
  loaded_ = true;
  server_time_ = observation.server_time;
}

void ObservedPool::OnAccepted(const Write& write, absl::Time now) {
  ledger_.OnAccepted(write, now);
  OnApplied(write, now);
  // A place that was empty before may be filled for someone else. And a growth that was only found
  // applied may be someone else's to the same size.
  if (write.to > write.from && machines_.CountLive() >= write.from && size() == write.to)
    ours_since_ = std::min(ours_since_, now);
}

void ObservedPool::OnFoundApplied(const Write& write, int before, absl::Time now) {
  ledger_.OnFoundApplied(write, before, now);
  OnApplied(write, now);
}

void ObservedPool::OnApplied(const Write& write, absl::Time now) {
  if (write.removes()) machines_.RemovalAccepted(write.instance, now);
  if (write.to > write.from) launches_.OnGrowth(now);
}

int ObservedPool::LowestSafeSize(absl::Time read_began) const {
  if (read_began < ShrinkPossibleFrom()) return size();
  // OKE's node cycling runs more machines than the size, which is no reason to raise it.
  return std::min(size(), machines_.CountLive());
}

bool ObservedPool::SizeIsCurrent(absl::Time now) const {
  return !ledger_.behind() && !ledger_.AwaitsMachines(now) && !update_queued_;
}

bool ObservedPool::HasLeft(const InstanceId& instance) const {
  const TrackedMachine* tracked = machines_.Find(instance);
  return tracked == nullptr || !IsLive(tracked->machine.state);
}

}  // namespace provider
