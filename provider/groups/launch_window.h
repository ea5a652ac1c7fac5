// Until when a pool may have machines that its machine list does not show yet. A shrink in that
// time would take their places for empty ones, and OCI would terminate the oldest machines instead.
// Not thread-safe.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/groups/timing.h"
#include "provider/model/observation.h"

namespace provider {

class LaunchWindow {
 public:
  explicit LaunchWindow(const Timing& timing) : timing_(timing) {}

  // The size rose, or may have just before this process started.
  void OnGrowth(absl::Time now);
  // A machine came, so others may be close behind; or one left, and OCI may replace it.
  void OnMachinesChanged(absl::Time now);
  // Each read's phase. A pool that stops scaling may have been filled.
  void OnPhase(PoolPhase phase, absl::Time now);
  // The launches in a read. They go in batches, so a new failure may have had successful twins.
  void OnLaunches(const Launches& launches, absl::Time server_time, absl::Time now);
  // No shrink is waiting any more, so the next one may be held up afresh.
  void OnShrinkDone();

  // A shrink is safe if its read begins at this time or later.
  absl::Time closes() const;

 private:
  // A starved pool reports failures for ever, so the delay that they cause is capped: each holds a
  // shrink for one read lag, and all together for three.
  struct BoundedHold {
    void Extend(absl::Time now, absl::Duration lag);

    absl::Time until = absl::InfinitePast();
    absl::Time limit = absl::InfiniteFuture();
  };

  Timing timing_;
  absl::Time changed_ = absl::InfinitePast();
  // When OCI last had a launch that did not fail. Unlike a failure, that holds a shrink for ever.
  absl::Time landing_ = absl::InfinitePast();
  // The last growth, unless OCI has reported a failure of it.
  absl::Time unanswered_growth_ = absl::InfinitePast();
  bool scaling_ = false;
  BoundedHold failed_;
  BoundedHold stopped_scaling_;
  // By id, when each failure of the last read that had any last happened.
  std::map<std::string, absl::Time> failures_;
};

}  // namespace provider
