#include "provider/groups/machine_set.h"

#include <algorithm>

namespace provider {

void MachineSet::SetState(TrackedMachine& tracked, MachineState state, absl::Time now,
                          Changes& changes) const {
  changes.any |= tracked.machine.state != state;
  changes.arrival |= IsLive(state) && !IsLive(tracked.machine.state);
  if (!IsLive(state)) {
    if (tracked.Staying(now)) changes.departures.push_back(tracked.machine.id);
    tracked.leaving_until = std::max(tracked.leaving_until, now + timing_.read_lag);
  }
  tracked.machine.state = state;
}

MachineSet::Changes MachineSet::Update(const std::vector<Machine>& machines, absl::Time server_time,
                                       absl::Time now) {
  const bool first = first_update_ == absl::InfiniteFuture();
  first_update_ = std::min(first_update_, now);
  for (auto& [id, tracked] : tracked_) tracked.absent_since = std::min(tracked.absent_since, now);

  Changes changes;
  for (const Machine& machine : machines) {
    const bool known = tracked_.contains(machine.id);
    if (!known && machine.state == MachineState::kTerminated) continue;
    auto& [id, tracked] = *tracked_.try_emplace(machine.id).first;
    if (!known) {
      changes.any = changes.arrival = true;
      if (IsLive(machine.state)) changes.arrivals.push_back(id);
      tracked.machine.id = id;
      tracked.first_listed = now;
      tracked.born = machine.created ? now - (server_time + Timing::kClockError - *machine.created)
                                     : (first ? absl::InfinitePast() : now);
      if (tracked.born < first_update_) tracked.error_from = first_update_ + Timing::kFirstLoop;
    }
    const bool was_failing = static_cast<bool>(tracked.BootError());
    SetState(tracked, machine.state, now, changes);
    tracked.machine = machine;
    if (!was_failing && tracked.BootError()) changes.failures.push_back(id);
    // Equal names, so that their text is kept only once.
    tracked.machine.id = id;
    tracked.machine.availability_domain = *domains_.insert(machine.availability_domain).first;
    tracked.machine.fault_domain = *domains_.insert(machine.fault_domain).first;
    if (machine.state != MachineState::kTerminated) tracked.absent_since = absl::InfiniteFuture();
  }

  for (auto& [id, tracked] : tracked_) {
    if (tracked.absent() && tracked.machine.state != MachineState::kTerminated &&
        (!tracked.Staying(now) || now - tracked.absent_since >= timing_.read_lag)) {
      SetState(tracked, MachineState::kTerminated, now, changes);
    }
  }
  std::erase_if(tracked_, [&](const auto& entry) {
    const TrackedMachine& tracked = entry.second;
    return tracked.machine.state == MachineState::kTerminated &&
           now - tracked.absent_since > Timing::kGoneRememberedFor;
  });
  departed_.clear();
  for (const auto& [id, tracked] : tracked_) {
    if (tracked.absent() || !IsLive(tracked.machine.state)) departed_.push_back(id);
  }
  return changes;
}

void MachineSet::RemovalAccepted(const InstanceId& id, absl::Time now) {
  if (const auto found = tracked_.find(id); found != tracked_.end()) {
    found->second.leaving_until = now + Timing::kRemovalTakesAtMost;
  }
}

const TrackedMachine* MachineSet::Find(const InstanceId& id) const {
  const auto found = tracked_.find(id);
  return found == tracked_.end() ? nullptr : &found->second;
}

int MachineSet::CountLive() const {
  return static_cast<int>(std::ranges::count_if(
      tracked_, [](const auto& entry) { return IsLive(entry.second.machine.state); }));
}

int MachineSet::CountStaying(absl::Time now) const {
  return static_cast<int>(std::ranges::count_if(
      tracked_, [&](const auto& entry) { return entry.second.Staying(now); }));
}

bool MachineSet::AnyBooting() const {
  return std::ranges::any_of(tracked_, [](const auto& entry) {
    return entry.second.machine.state == MachineState::kBooting;
  });
}

bool MachineSet::AnyLeaving(absl::Time now) const {
  return std::ranges::any_of(tracked_, [&](const auto& entry) {
    const TrackedMachine& tracked = entry.second;
    return tracked.machine.state != MachineState::kTerminated &&
           (tracked.absent() || !tracked.Staying(now));
  });
}

}  // namespace provider
