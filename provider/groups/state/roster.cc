#include "provider/groups/state/roster.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace provider {

void Roster::SetState(Member& member, MachineState state, absl::Time now) {
  if (!IsLive(state)) {
    if (member.Staying(now)) departure_ = now;
    member.leaving_until = std::max(member.leaving_until, now + timing_.read_lag);
  }
  member.machine.state = state;
}

bool Roster::Update(const std::vector<Machine>& machines, absl::Time server_time, absl::Time now) {
  const bool first = first_update_ == absl::InfiniteFuture();
  first_update_ = std::min(first_update_, now);
  for (auto& [id, member] : members_) member.absent_since = member.absent_since.value_or(now);

  bool changed = false;
  for (const Machine& machine : machines) {
    const bool known = members_.contains(machine.id);
    if (!known && machine.state == MachineState::kTerminated) continue;
    auto& [id, member] = *members_.try_emplace(machine.id).first;
    if (!known) {
      member.born = machine.created ? now - (server_time - *machine.created)
                                    : (first ? absl::InfinitePast() : now);
    }
    changed |= !known || member.machine.state != machine.state;
    SetState(member, machine.state, now);
    member.machine = machine;
    // The same id, but with the text that is already kept.
    member.machine.id = id;
    if (machine.state != MachineState::kTerminated) member.absent_since.reset();
  }

  for (auto& [id, member] : members_) {
    if (member.absent_since && member.machine.state != MachineState::kTerminated &&
        (!member.Staying(now) || now - *member.absent_since >= timing_.read_lag)) {
      SetState(member, MachineState::kTerminated, now);
      changed = true;
    }
  }
  std::erase_if(members_, [&](const auto& entry) {
    const Member& member = entry.second;
    return member.machine.state == MachineState::kTerminated &&
           now - member.absent_since.value_or(now) > Timing::kGoneRememberedFor;
  });
  return changed;
}

void Roster::RemovalAccepted(const InstanceId& id, absl::Time now) {
  if (const auto found = members_.find(id); found != members_.end()) {
    found->second.leaving_until = now + Timing::kRemovalTakesAtMost;
  }
}

Roster::Sighting Roster::Present(const InstanceId& id, absl::string_view provider_id,
                                 absl::Time now) {
  const auto found = members_.find(id);
  if (found == members_.end()) return Sighting::kRejected;
  Member& member = found->second;
  const bool had_node = member.HasNode(now);
  const bool same = member.provider_id && *member.provider_id == provider_id;
  if (!same) {
    if (had_node && absl::EndsWith(*member.provider_id, id.str()) &&
        !absl::EndsWith(provider_id, id.str())) {
      return Sighting::kRejected;
    }
    member.provider_id = std::string(provider_id);
  }
  member.presented = now;
  any_matched_ = true;
  return same && had_node ? Sighting::kKnown : Sighting::kChanged;
}

absl::Status Roster::CheckStray(const Member& member, absl::Time unmatched_node,
                                absl::Time now) const {
  const auto refuse = [&](absl::string_view reason) {
    return absl::FailedPreconditionError(absl::StrCat("not deleting ", member.machine.id.str(),
                                                      " as an unregistered machine: ", reason));
  };
  if (member.HasNode(now)) return refuse("its Node exists");
  const bool booting = member.machine.state == MachineState::kBooting;
  if (!booting &&
      (member.born < unmatched_node || now - unmatched_node_ < Timing::kNodeRememberedFor)) {
    return refuse("a Node that matches no single machine may be its; give that Node a provider id");
  }
  const auto old = [&](const auto& entry) {
    return entry.second.machine.state == MachineState::kRunning &&
           now - entry.second.born > Timing::kOldMachine;
  };
  if (!any_matched_ && std::ranges::any_of(members_, old)) {
    return refuse(
        "its pool has old machines and none matches a Node; check that the pool is this cluster's "
        "and that Nodes have provider ids");
  }
  return absl::OkStatus();
}

std::optional<LaunchError> Roster::VisibleError(const Member& member, absl::Time now) const {
  const bool too_soon = member.born < first_update_ && now - first_update_ < Timing::kFirstLoop;
  if (member.machine.state != MachineState::kBooting || member.HasNode(now) || too_soon) {
    return std::nullopt;
  }
  return member.machine.error;
}

const Member* Roster::Find(const InstanceId& id) const {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : &found->second;
}

int Roster::Floor() const {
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
