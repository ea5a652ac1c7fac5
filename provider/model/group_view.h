// A node group at one moment, as everything outside it sees it. Value types.
#pragma once

#include <algorithm>
#include <memory>

#include "provider/families/family_size.h"
#include "provider/model/group_id.h"
#include "provider/model/profile.h"
#include "provider/model/view.h"

namespace provider {

// OCI had no hosts for a launch, or it was over a limit.
struct Shortage {
  absl::Time time;
  // The pool's at that time. Never null.
  std::shared_ptr<const PoolProfile> profile;
};

struct GroupView {
  GroupId id;
  // Empty for a member that has none yet.
  PoolId pool;
  std::string name;
  ocisdk::CompartmentId compartment;
  // Empty for an instance pool.
  ocisdk::ClusterId cluster;
  SizeRange limits;
  int target = 0;
  // Deleted in OCI, or no longer ours. It is not offered, but a loop that is under way may still
  // ask about it.
  bool gone = false;
  std::vector<Slot> slots;
  // Neither is ever null.
  std::shared_ptr<const std::vector<MachineView>> machines;
  std::shared_ptr<const PoolProfile> profile;
  // The last one. It outlasts the failed slots, which the autoscaler deletes within seconds.
  std::optional<Shortage> shortage;
  // What the autoscaler is shown in this view's place, if anything. See outdated.h.
  std::shared_ptr<const GroupView> current_part;
  std::shared_ptr<const GroupView> outdated_part;
  // Null unless it is a family's member, or a retired pool.
  std::shared_ptr<const FamilySize> family;

  // Its own maximum, or less if the rest of its family has used up the room.
  int MaxSize() const {
    return family ? std::max(target, std::min(limits.max, target + family->room())) : limits.max;
  }
  // It is known to have been launched before the pool last changed.
  bool IsOutdated(const MachineView& machine) const {
    return machine.launch != profile->launch && machine.launch != LaunchKey::kUnknown &&
           profile->launch != LaunchKey::kUnknown;
  }
  // Of those that are not leaving.
  int CountOutdated() const {
    return static_cast<int>(std::ranges::count_if(*machines, [&](const MachineView& machine) {
      return !machine.leaving && IsOutdated(machine);
    }));
  }
};

using GroupViews = std::vector<std::shared_ptr<const GroupView>>;

struct GroupMachine {
  std::shared_ptr<const GroupView> group;
  // Points into `group`.
  const MachineView* machine = nullptr;
};

}  // namespace provider
