// A pool's size in OCI, given that reads may still show sizes from before our own writes.
// Not thread-safe.
#pragma once

#include <map>
#include <vector>

#include "provider/groups/state/timing.h"
#include "provider/pools/observation.h"

namespace provider {

class SizeLedger {
 public:
  explicit SizeLedger(const Timing& timing) : timing_(timing) {}

  int size() const { return size_; }
  // The last read does not show our last write, so no size may be computed from it.
  bool behind() const { return behind_; }

  // If someone has changed the size since `from`, only later reads can say what it is now.
  void Wrote(int from, int to, absl::Time now);
  // OCI says that a write is still queued, so the wait for it to show starts again.
  void StillQueued(absl::Time now);
  // True if the size changed, which none of the writes noted so far explains.
  bool Read(int size, absl::Time now);
  // Notes that the change just read was a write of ours after all, made from `size`.
  void Left(int size, absl::Time now);

  // A removal may leave the etag alone, so a stale read of someone else's shrink can pass for it.
  // No size may be computed until the machines bear it out, or reads can no longer be that stale.
  void Removed(const InstanceId& id, absl::Time now);
  void ReadMachines(const std::vector<Machine>& machines);
  bool AwaitsMachines(absl::Time now) const { return now < removal_unproven_until_; }

 private:
  Timing timing_;
  int size_ = 0;
  bool behind_ = false;
  absl::Time last_write_ = absl::InfinitePast();
  absl::Time unsure_until_ = absl::InfinitePast();
  // Sizes that our writes replaced, and until when a read that shows one counts as stale.
  std::map<int, absl::Time> replaced_;
  InstanceId last_removed_;
  absl::Time removal_unproven_until_ = absl::InfinitePast();
};

}  // namespace provider
