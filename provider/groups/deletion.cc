#include "provider/groups/deletion.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace provider {

bool UndrainedCheck::AMarkNamesADeadMachine() {
  if (!dead_machine_marked_) {
    const MachineSet& machines = pool_.machines();
    dead_machine_marked_ = std::ranges::any_of(machines.departed(), [&](const InstanceId& id) {
      return lookup_(*machines.Find(id), now_).by_mark;
    });
  }
  return *dead_machine_marked_;
}

// If one is, those that we asked for may have joined its cluster too.
bool UndrainedCheck::SomeMachineMayBeAnothers() {
  if (!may_be_anothers_) {
    may_be_anothers_ = std::ranges::any_of(pool_.machines().all(), [&](const auto& entry) {
      const TrackedMachine& tracked = entry.second;
      return tracked.Staying(now_) && !tracked.BootError() &&
             tracked.first_listed <= pool_.ours_since() &&
             lookup_(tracked, now_).joins != NodeEvidence::Joins::kThisCluster;
    });
  }
  return *may_be_anothers_;
}

absl::Status UndrainedCheck::Of(const TrackedMachine& tracked, DeleteReason reason) {
  if (reason == DeleteReason::kScaleDown) return absl::OkStatus();
  const auto refuse = [&](absl::string_view why) {
    return absl::FailedPreconditionError(absl::StrCat("not deleting ", tracked.machine.id.str(),
                                                      " as an unregistered machine: ", why));
  };
  const NodeEvidence nodes = lookup_(tracked, now_);
  if (reason == DeleteReason::kUnregistered) {
    if (nodes.has_node) return refuse("its Node exists");
    // A dead machine's mark proves nothing: its Node may now run on any replacement.
    if (tracked.machine.state != MachineState::kBooting &&
        (nodes.may_have_node || AMarkNamesADeadMachine())) {
      return refuse(
          "a Node that matches no single machine may be its; give that Node a provider id");
    }
    if (nodes.name_in_use)
      return refuse("a Node has its name, and may have passed to it from an earlier machine");
  }
  if (nodes.joins == NodeEvidence::Joins::kAnotherCluster)
    return refuse("its node pool is another cluster's; take the pool out of the settings");
  if (nodes.joins == NodeEvidence::Joins::kUnknown && !tracked.BootError() &&
      SomeMachineMayBeAnothers()) {
    return refuse(
        "its pool has machines that this provider did not ask for, and of those like it none "
        "matches "
        "a Node; check that the pool is this cluster's and that Nodes have provider ids");
  }
  return absl::OkStatus();
}

bool CountsAgainstMinimum(const TrackedMachine& tracked, DeleteReason reason,
                          const NodeEvidence& nodes, absl::Time now) {
  const bool listed_as_failed = tracked.BootError() && now >= tracked.error_from && !nodes.has_node;
  return reason == DeleteReason::kScaleDown && !listed_as_failed;
}

absl::Status CheckMinimum(int size, int deleted, int min) {
  if (deleted == 0 || size - deleted >= min) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("size ", size, " less ", deleted, " is under the minimum of ", min));
}

}  // namespace provider
