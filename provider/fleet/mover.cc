#include "provider/fleet/mover.h"

#include <algorithm>

namespace provider {
namespace {

// The autoscaler considers only nodes that are below it, and a full one is at 1.
constexpr double kAnyUtilisation = 1.01;

}  // namespace

void Mover::Step(const MoveBack::Groups& groups, const Offerings& offerings) {
  const base::MutexLock lock(mutex_);
  if (const auto news = state_.Step(groups, offerings, clock_.Now()))
    events_.Add(news->group, news->name, news->event, true, clock_.WallNow());
}

int Mover::MinSizeOf(const GroupView& group) const {
  const base::MutexLock lock(mutex_);
  return std::max(group.limits.min, std::min(state_.MinimumOf(group.id), group.MaxSize()));
}

AutoscalingOptions Mover::OptionsOf(const GroupView& group) const {
  AutoscalingOptions options = group.profile->options;
  const base::MutexLock lock(mutex_);
  if (state_.Drains(group.id))
    options.scale_down_utilization = options.scale_down_gpu_utilization = kAnyUtilisation;
  return options;
}

}  // namespace provider
