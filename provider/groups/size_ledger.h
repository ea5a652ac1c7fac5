// A pool's size in OCI, given that reads may still show sizes from before our own writes.
// Not thread-safe.
#pragma once

#include <map>
#include <vector>

#include "provider/groups/timing.h"
#include "provider/model/action.h"
#include "provider/model/observation.h"

namespace provider {

class SizeLedger {
 public:
  explicit SizeLedger(const Timing& timing) : timing_(timing) {}

  int size() const { return size_; }
  // The last read may be from before our last write, so no size may be computed from it.
  bool behind() const { return behind_; }
  // After a removal, no size may be computed from a read until the machine list bears it out. A
  // removal may leave the etag alone, so an old read of someone else's shrink can pass for it.
  bool AwaitsMachines(absl::Time now) const { return now < removal_unproven_until_; }
  // When a read that shows the same size as the last will be believed at the latest.
  absl::Time BelievedFrom() const;

  // OCI accepted the write. If someone has changed the size since, only later reads can say what
  // it is now.
  void OnAccepted(const Write& write, absl::Time now);
  // The change from `before` that was just read was this write's doing after all.
  void OnFoundApplied(const Write& write, int before, absl::Time now);
  // OCI says that a write is still queued, so the wait for it to show starts again.
  void OnStillQueued(absl::Time now);
  // True if the size changed, which none of the writes noted so far explains.
  bool OnSize(int size, absl::Time now);
  void OnMachines(const std::vector<Machine>& machines, absl::Time now);

 private:
  void NoteRemoval(const Write& write, absl::Time now);
  // Our writes have arrived, so only disagreement between reads is left to wait out.
  void ShortenDisbelief(absl::Time now);

  Timing timing_;
  int size_ = 0;
  int last_read_ = 0;
  bool behind_ = false;
  absl::Time last_write_ = absl::InfinitePast();
  // Someone else's size, read this soon after our write, may be from before it or after it.
  absl::Time unsure_until_ = absl::InfinitePast();
  // Sizes that our writes replaced, and until when a read that shows one counts as stale.
  std::map<int, absl::Time> replaced_;
  // Empty unless the last write was a removal.
  InstanceId last_removed_;
  absl::Time removal_unproven_until_ = absl::InfinitePast();
};

}  // namespace provider
