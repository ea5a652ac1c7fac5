#include "provider/model/replace_policy.h"

namespace provider {

bool Window::Contains(absl::Time time) const {
  const absl::CivilSecond local = absl::ToCivilSecond(time, zone);
  const absl::CivilDay day(local);
  const absl::Duration clock = absl::Seconds(local - absl::CivilSecond(day));
  const auto begins_on = [&](absl::CivilDay one) {
    return days.empty() || days.contains(absl::GetWeekday(one));
  };
  if (from < to) return begins_on(day) && from <= clock && clock < to;
  return (begins_on(day) && from <= clock) || (begins_on(day - 1) && clock < to);
}

bool ReplacePolicy::IsOpen(absl::Time wall_now) const {
  return windows.empty() ||
         std::ranges::any_of(windows, [&](const Window& one) { return one.Contains(wall_now); });
}

}  // namespace provider
