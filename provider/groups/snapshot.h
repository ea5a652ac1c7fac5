// What reads are answered from: an immutable view of each group, and an index of their machines.
// Publishing one group touches no other group's entries. Thread-safe.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/hash/hash.h"
#include "base/mutex.h"
#include "provider/families/family_size.h"
#include "provider/groups/state/slots.h"
#include "provider/groups/state/view.h"
#include "provider/templates/profile.h"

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
  Limits limits;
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

struct GroupMachine {
  std::shared_ptr<const GroupView> group;
  // Points into `group`.
  const MachineView* machine = nullptr;
};

class Snapshot {
 public:
  void Publish(GroupView view);
  void Remove(const GroupId& id);

  // Null if there is none.
  std::shared_ptr<const GroupView> Group(const GroupId& id) const;
  std::vector<std::shared_ptr<const GroupView>> Groups() const;
  // There can be several: names are reused, and a machine can move from one pool to another.
  std::vector<GroupMachine> MachinesWithId(absl::string_view ocid) const;
  std::vector<GroupMachine> MachinesNamed(absl::string_view lower_case_name) const;

 private:
  using Published = std::shared_ptr<const GroupView>;
  // All three point into views_.
  using Index =
      std::unordered_multimap<absl::string_view, std::pair<const Published*, const MachineView*>,
                              absl::Hash<absl::string_view>>;

  void Replace(Published& entry, Published view) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  static std::vector<GroupMachine> Lookup(const Index& index, absl::string_view key);

  mutable base::Mutex mutex_;
  std::map<GroupId, Published> views_ ABSL_GUARDED_BY(mutex_);
  Index by_id_ ABSL_GUARDED_BY(mutex_);
  Index by_name_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
