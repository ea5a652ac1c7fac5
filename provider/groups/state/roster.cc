#include "provider/groups/state/roster.h"

#include <algorithm>

namespace provider {

void Roster::SetState(Member& member, MachineState state, absl::Time now, Changes& changes) const {
  changes.any |= member.machine.state != state;
  changes.arrival |= IsLive(state) && !IsLive(member.machine.state);
  if (!IsLive(state)) {
    if (member.Staying(now)) changes.departures.push_back(member.machine.id);
    member.leaving_until = std::max(member.leaving_until, now + timing_.read_lag);
  }
  member.machine.state = state;
}

Roster::Changes Roster::Update(const std::vector<Machine>& machines, absl::Time server_time,
                               absl::Time now) {
  const bool first = first_update_ == absl::InfiniteFuture();
  first_update_ = std::min(first_update_, now);
  for (auto& [id, member] : members_) member.absent_since = member.absent_since.value_or(now);

  Changes changes;
  for (const Machine& machine : machines) {
    const bool known = members_.contains(machine.id);
    if (!known && machine.state == MachineState::kTerminated) continue;
    auto& [id, member] = *members_.try_emplace(machine.id).first;
    if (!known) {
      changes.any = changes.arrival = true;
      member.machine.id = id;
      member.first_listed = now;
      member.born = machine.created ? now - (server_time + Timing::kClockError - *machine.created)
                                    : (first ? absl::InfinitePast() : now);
      if (member.born < first_update_) member.error_from = first_update_ + Timing::kFirstLoop;
    }
    const bool was_failing = member.BootError().has_value();
    SetState(member, machine.state, now, changes);
    member.machine = machine;
    if (!was_failing && member.BootError()) changes.failures.push_back(id);
    // An equal id, so that its text is kept only once.
    member.machine.id = id;
    if (machine.state != MachineState::kTerminated) member.absent_since.reset();
  }

  for (auto& [id, member] : members_) {
    if (member.absent_since && member.machine.state != MachineState::kTerminated &&
        (!member.Staying(now) || now - *member.absent_since >= timing_.read_lag)) {
      SetState(member, MachineState::kTerminated, now, changes);
    }
  }
  std::erase_if(members_, [&](const auto& entry) {
    const Member& member = entry.second;
    return member.machine.state == MachineState::kTerminated &&
           now - member.absent_since.value_or(now) > Timing::kGoneRememberedFor;
  });
  departed_.clear();
  for (const auto& [id, member] : members_) {
    if (member.absent_since || !IsLive(member.machine.state)) departed_.push_back(id);
  }
  return changes;
}

void Roster::RemovalAccepted(const InstanceId& id, absl::Time now) {
  if (const auto found = members_.find(id); found != members_.end()) {
    found->second.leaving_until = now + Timing::kRemovalTakesAtMost;
  }
}

const Member* Roster::Find(const InstanceId& id) const {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : &found->second;
}

int Roster::CountLive() const {
  return static_cast<int>(std::ranges::count_if(
      members_, [](const auto& entry) { return IsLive(entry.second.machine.state); }));
}

int Roster::CountStaying(absl::Time now) const {
  return static_cast<int>(std::ranges::count_if(
      members_, [&](const auto& entry) { return entry.second.Staying(now); }));
}

bool Roster::AnyBooting() const {
  return std::ranges::any_of(members_, [](const auto& entry) {
    return entry.second.machine.state == MachineState::kBooting;
  });
}

bool Roster::AnyLeaving(absl::Time now) const {
  return std::ranges::any_of(members_, [&](const auto& entry) {
    const Member& member = entry.second;
    return member.machine.state != MachineState::kTerminated &&
           (member.absent_since || !member.Staying(now));
  });
}

}  // namespace provider
