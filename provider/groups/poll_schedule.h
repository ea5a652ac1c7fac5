// When a pool is next read in full: often while it moves, seldom while it is idle or OCI is down.
// Not thread-safe.
#pragma once

#include "base/backoff.h"
#include "provider/groups/timing.h"
#include "provider/model/group_id.h"

namespace provider {

class PollSchedule {
 public:
  enum class Activity {
    kIdle,
    kMoving,
    // Moving, and pods may be waiting for what happens next.
    kAwaited,
  };

  PollSchedule(const GroupId& group, const Timing& timing);

  absl::Time Due() const;
  void PollBy(absl::Time time);
  // Something happened to the pool, so more may soon.
  void OnChange(absl::Time now) { last_change_ = now; }
  void OnPolled(Activity activity, absl::Time now);
  void OnPollFailed(absl::Time now) { backoff_.Failed(now); }
  // Whether OCI fails to answer the listing too, which then watches for recovery for every pool.
  void SetOutage(bool outage) { outage_ = outage; }

 private:
  absl::Duration idle_poll_;
  // Before the first idle poll. It differs between groups, so that they are not all read at once.
  absl::Duration first_idle_poll_;
  absl::Time due_ = absl::InfinitePast();
  absl::Time last_change_ = absl::InfinitePast();
  // Nothing but time calls for the next poll.
  bool idle_ = false;
  bool outage_ = false;
  base::Backoff backoff_{absl::Seconds(1), absl::Minutes(1)};
};

}  // namespace provider
