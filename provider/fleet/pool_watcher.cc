#include "provider/fleet/pool_watcher.h"

#include <glog/logging.h>

#include <algorithm>

namespace provider {

PoolWatcher::PoolWatcher(ListScope place, absl::Duration first_delay, absl::Duration interval,
                         Cloud& cloud, const base::Clock& clock, Report report)
    : place_(std::move(place)),
      interval_(interval),
      cloud_(cloud),
      clock_(clock),
      report_(std::move(report)),
      due_(clock.Now() + first_delay),
      backoff_(interval, std::max(interval, absl::Minutes(1))) {}

base::Job::Due PoolWatcher::NextDue() const {
  return {.routine = std::max(due_, backoff_.until())};
}

void PoolWatcher::RunTurn() {
  const absl::Time start = clock_.Now();
  due_ = start + interval_;
  const auto listing = cloud_.List(place_.first, place_.second, {start + kLongestRead});
  if (listing.ok()) {
    backoff_.Reset();
  } else {
    LOG_IF(WARNING, !backoff_.failing() && !absl::IsCancelled(listing.status()))
        << "new pools and other people's changes will be noticed late: "
        << listing.status().message();
    backoff_.Failed(clock_.Now());
  }
  report_(listing);
}

}  // namespace provider
