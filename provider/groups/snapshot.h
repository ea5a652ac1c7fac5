// What reads are answered from: an immutable view of each group, and an index of their machines.
// Publishing one group touches no other group's entries. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/hash/hash.h"
#include "provider/groups/state/node_group.h"
#include "provider/templates/profile.h"

namespace provider {

struct GroupView {
  PoolId id;
  std::string name;
  ocisdk::CompartmentId compartment;
  Limits limits;
  int target = 0;
  // Deleted in OCI, or no longer ours. It is not offered, but a loop that is under way may still
  // ask about it.
  bool gone = false;
  std::vector<InstanceView> instances;
  // Never null.
  std::shared_ptr<const PoolProfile> profile;
};

// How a Node might refer to a machine, and what that Node should say of it.
struct MachineKeys {
  PoolId pool;
  InstanceId instance;
  // In lower case, as host names are.
  std::string name;
  // Learnt from its Node, if that does not hold the OCID.
  std::string provider_id;
  bool terminated = false;
  // Its deletion has been accepted, or it is going by itself.
  bool leaving = false;
  bool has_node = false;
  std::string availability_domain;
  std::string fault_domain;

  bool operator==(const MachineKeys&) const = default;
};

class Snapshot {
 public:
  void Publish(std::shared_ptr<const GroupView> view, std::vector<MachineKeys> machines);
  void Remove(const PoolId& id);

  // Null if there is none.
  std::shared_ptr<const GroupView> Group(const PoolId& id) const;
  std::vector<std::shared_ptr<const GroupView>> Groups() const;
  // By OCID or learnt provider id.
  std::vector<MachineKeys> MachinesWithId(absl::string_view id) const;
  std::vector<MachineKeys> MachinesNamed(absl::string_view lower_case_name) const;

  std::vector<MachineKeys> MachinesWithoutNode() const;

 private:
  struct Entry {
    std::shared_ptr<const GroupView> view;
    std::vector<MachineKeys> machines;
  };
  // Keys and values point into entries_. Several machines may have one name.
  using Index =
      std::unordered_multimap<absl::string_view, const MachineKeys*, absl::Hash<absl::string_view>>;

  // These need mutex_.
  void Reindex(Entry& entry, std::vector<MachineKeys> machines);
  std::vector<MachineKeys> Lookup(const Index& index, absl::string_view key) const;

  mutable std::shared_mutex mutex_;
  std::map<PoolId, Entry> entries_;
  Index by_id_;
  Index by_name_;
};

}  // namespace provider
