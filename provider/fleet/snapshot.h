// What reads are answered from: an immutable view of each group, and an index of their machines.
// Publishing one group touches no other group's entries. Thread-safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/mutex.h"
#include "provider/model/group_view.h"

namespace provider {

class Snapshot {
 public:
  void Publish(GroupView view);
  void Remove(const GroupId& id);
  struct Family {
    int max = 0;
    // Each of its groups, with the size at which that counts until it has been published.
    std::map<GroupId, int> groups;
    // See FamilySize.
    std::string architecture;
    bool has_base = true;
    bool multi_arch = false;
  };
  void SetFamilies(std::map<std::string, Family> families);

  // The size that the group may have in OCI, beside the rest of its family's.
  int CeilingOf(const GroupId& id, const std::string& family) const;
  // Rises with each change. Takes no lock.
  int64_t version() const { return version_; }
  FleetSnapshot Read() const;

  // Null if there is none.
  std::shared_ptr<const GroupView> Group(const GroupId& id) const;
  GroupViews Groups() const { return Read().groups; }
  // There can be several: names are reused, and a machine can move from one pool to another.
  std::vector<GroupMachine> MachinesWithId(absl::string_view ocid) const;
  std::vector<GroupMachine> MachinesNamed(absl::string_view lower_case_name) const;

 private:
  using Published = std::shared_ptr<const GroupView>;
  // A machine of a view in views_, by the hash of its id or name. There may be 50,000 machines, so
  // the entries are small.
  struct Entry {
    uint32_t hash;
    uint32_t machine = 0;
    const Published* view = nullptr;

    bool operator==(const Entry& other) const { return hash == other.hash; }
  };
  struct HashOfEntry {
    size_t operator()(const Entry& entry) const noexcept { return entry.hash; }
  };
  using Index = std::unordered_multiset<Entry, HashOfEntry>;

  void Replace(Published& entry, Published view) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<GroupMachine> Lookup(const Index& index, absl::string_view key) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::atomic<int64_t> version_ = 0;
  mutable base::Mutex mutex_;
  std::map<std::string, Family> families_ ABSL_GUARDED_BY(mutex_);
  std::map<GroupId, Published> views_ ABSL_GUARDED_BY(mutex_);
  Index by_id_ ABSL_GUARDED_BY(mutex_);
  Index by_name_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
