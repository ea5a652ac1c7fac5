#include "provider/replacement/situation.h"

namespace provider {

const GroupView* Situation::Group(const GroupId& id) const {
  const auto found = std::ranges::find(fleet.groups, id, &GroupView::id);
  return found == fleet.groups.end() || (*found)->gone ? nullptr : found->get();
}

MachineIndex::MachineIndex(const FleetSnapshot& fleet) {
  // A pool that has changed hands is also in the last view of its former group.
  for (const bool gone : {false, true}) {
    for (const auto& group : fleet.groups) {
      if (group->gone != gone) continue;
      for (const MachineView& machine : *group->machines)
        machines_.try_emplace(machine.id.str(), GroupMachine{group, &machine});
    }
  }
}

const GroupMachine* MachineIndex::FindLive(const InstanceId& machine) const {
  const auto found = machines_.find(machine.str());
  return found != machines_.end() && IsLive(found->second.machine->state) ? &found->second
                                                                          : nullptr;
}

bool Applies(Cause cause, const Node& node, const GroupMachine& match, const ReplacePolicy& policy,
             absl::Time wall_now) {
  switch (cause) {
    case Cause::kUnhealthy:
      return !node.ready && policy.unhealthy_for != absl::InfiniteDuration() &&
             wall_now - std::max(node.ready_changed, node.created) >= policy.unhealthy_for;
    case Cause::kUnhealthyGpu:
      return node.ready && policy.unhealthy_for != absl::InfiniteDuration() &&
             std::ranges::any_of(node.gpu_faults, [&](const auto& fault) {
               return wall_now - std::max(fault.second, node.created) >= policy.unhealthy_for;
             });
    case Cause::kOutdated:
      return policy.outdated && (match.group->retired || match.group->IsOutdated(*match.machine));
    case Cause::kOld:
      return node.created != absl::InfinitePast() && wall_now - node.created >= policy.older_than;
    case Cause::kCheaper:
      break;
  }
  return node.ready && (policy.cheaper || !policy.move_back.empty());
}

}  // namespace provider
