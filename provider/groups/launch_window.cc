#include "provider/groups/launch_window.h"

#include <algorithm>

namespace provider {

void LaunchWindow::BoundedHold::Extend(absl::Time now, absl::Duration lag) {
  limit = std::min(limit, now + 3 * lag);
  until = std::min(limit, now + lag);
}

void LaunchWindow::OnGrowth(absl::Time now) {
  OnMachinesChanged(now);
  unanswered_growth_ = now;
}

void LaunchWindow::OnMachinesChanged(absl::Time now) {
  changed_ = now;
  OnShrinkDone();
}

void LaunchWindow::OnPhase(PoolPhase phase, absl::Time now) {
  if (scaling_ && phase != PoolPhase::kMoving) stopped_scaling_.Extend(now, timing_.read_lag);
  scaling_ = phase == PoolPhase::kMoving;
}

void LaunchWindow::OnLaunches(const Launches& launches, absl::Time server_time, absl::Time now) {
  landing_ = std::max(landing_, std::min(now, now - (server_time - launches.landing_until)));
  const std::vector<LaunchFailure>& failures = launches.failures;
  if (failures.empty()) return;
  for (const LaunchFailure& failure : failures) {
    const auto known = failures_.find(failure.id);
    if (known != failures_.end() && failure.time <= known->second) continue;
    failed_.Extend(now, timing_.read_lag);
    // One from before the growth says nothing of it. The growth itself may have been seen late.
    const bool undated = failure.time == absl::InfinitePast();
    if (undated || now - (server_time - failure.time) >= unanswered_growth_ - timing_.read_lag)
      unanswered_growth_ = absl::InfinitePast();
  }
  failures_.clear();
  for (const LaunchFailure& failure : failures) failures_[failure.id] = failure.time;
}

void LaunchWindow::OnShrinkDone() {
  failed_.limit = stopped_scaling_.limit = absl::InfiniteFuture();
}

absl::Time LaunchWindow::closes() const {
  // OCI may take a while to begin launching, and says meanwhile only that it is scaling.
  const absl::Time launching =
      scaling_ ? unanswered_growth_ + timing_.write_lag() : absl::InfinitePast();
  return std::max({std::max(changed_, landing_) + timing_.read_lag, launching, failed_.until,
                   stopped_scaling_.until});
}

}  // namespace provider
