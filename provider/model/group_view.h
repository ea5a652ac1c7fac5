// A node group at one moment, as everything outside it sees it. Value types.
#pragma once

#include <algorithm>
#include <memory>

#include "provider/model/group_id.h"
#include "provider/model/profile.h"
#include "provider/model/view.h"

namespace provider {

// OCI had no hosts for a launch, or it was over a limit.
struct Shortage {
  absl::Time time;
  // The pool's at that time. Never null.
  std::shared_ptr<const PoolProfile> profile;
  LaunchError error;
  // Or it refused to create a member's pool, and would refuse any other's.
  bool of_creation = false;
};

struct FamilySize {
  int room() const { return std::max(0, max - size); }

  // Its groups' targets, and what they are giving up until OCI has accepted that.
  int size = 0;
  int max = 0;
  // That of pods which name none, as Nodes' labels spell it. Members of another are only for pods
  // that ask for them. Empty if any will do.
  std::string architecture;
  // False while OCI refuses its base, without which no member grows.
  bool has_base = true;
  // The user says that its pods run on any architecture.
  bool multi_arch = false;
};
// By name.
using FamilySizes = std::map<std::string, FamilySize>;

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
  // Slots and machines that have left the target, and whose removal OCI has yet to accept.
  int owed_decrease = 0;
  // What OCI has accepted, or may have.
  int size_in_oci = 0;
  // Deleted in OCI, or no longer ours. It is not offered, but a loop that is under way may still
  // ask about it.
  bool gone = false;
  std::vector<Slot> slots;
  // Neither is ever null.
  std::shared_ptr<const std::vector<MachineView>> machines;
  std::shared_ptr<const PoolProfile> profile;
  // The last one. It outlasts the failed slots, which the autoscaler deletes within seconds.
  std::optional<Shortage> shortage;
  // Empty unless a family made its pool, or is to.
  std::string family;
  // See families/desired_groups.h.
  bool retired = false;
  // OKE may be replacing its nodes.
  bool cycling = false;

  // Its own maximum, or less if the rest of its family has used up the room.
  int MaxSize(const FamilySizes& families) const {
    if (family.empty()) return limits.max;
    const int room =
        families.contains(family) && families.at(family).has_base ? families.at(family).room() : 0;
    return std::max(target, std::min(limits.max, target + room));
  }
  // It is known to have been launched before the pool last changed.
  bool IsOutdated(const MachineView& machine) const {
    return Compare(machine.revision, profile->revision) == Likeness::kDifferent;
  }
  // And in something that the autoscaler would copy from its Node.
  bool IsUnlikeNewOnes(const MachineView& machine) const {
    return IsOutdated(machine) && !machine.same_sizing;
  }

  // Of those that are not leaving.
  int CountOutdated() const {
    return static_cast<int>(std::ranges::count_if(*machines, [&](const MachineView& machine) {
      return !machine.leaving && IsOutdated(machine);
    }));
  }
};

using GroupViews = std::vector<std::shared_ptr<const GroupView>>;

// The whole fleet at one moment.
struct FleetSnapshot {
  GroupViews groups;
  FamilySizes families;
};

struct GroupMachine {
  std::shared_ptr<const GroupView> group;
  // Points into `group`.
  const MachineView* machine = nullptr;
};

}  // namespace provider
