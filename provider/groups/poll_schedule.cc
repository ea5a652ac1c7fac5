#include "provider/groups/poll_schedule.h"

#include <algorithm>
#include <functional>

namespace provider {

PollSchedule::PollSchedule(const GroupId& group, const Timing& timing)
    : idle_poll_(timing.idle_poll),
      first_idle_poll_(
          idle_poll_ *
          (1 - static_cast<double>(std::hash<std::string>()(group.str()) % 1000) / 4000)) {}

absl::Time PollSchedule::Due() const {
  if (!backoff_.failing()) return due_;
  return backoff_.until() + (outage_ && idle_ ? idle_poll_ : absl::ZeroDuration());
}

void PollSchedule::PollBy(absl::Time time) {
  due_ = std::min(due_, time);
  idle_ = false;
}

void PollSchedule::OnPolled(Activity activity, absl::Time now) {
  // An outage or a stall ends for all groups at once, so they must be spread out again.
  const bool on_time = idle_ && now - due_ < idle_poll_ / 20;
  backoff_.Reset();
  idle_ = activity == Activity::kIdle;
  const absl::Duration quiet = now - last_change_;
  const absl::Duration longest =
      absl::Seconds(activity == Activity::kAwaited && quiet < absl::Minutes(20) ? 5 : 30);
  due_ = now + (idle_ ? (on_time ? idle_poll_ : first_idle_poll_)
                      : std::min(std::clamp(quiet / 4, absl::Seconds(1), longest), idle_poll_));
}

}  // namespace provider
