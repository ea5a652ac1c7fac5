// A pool's size in OCI, given that reads may still show sizes from before our own writes.
// Not thread-safe.
#pragma once

#include <map>

#include "provider/groups/state/timing.h"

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

 private:
  Timing timing_;
  int size_ = 0;
  bool behind_ = false;
  absl::Time last_write_ = absl::InfinitePast();
  absl::Time unsure_until_ = absl::InfinitePast();
  // Sizes that our writes replaced, and until when a read that shows one counts as stale.
  std::map<int, absl::Time> replaced_;
};

}  // namespace provider
