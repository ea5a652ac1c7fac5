#include "ocisdk/base/clock.h"

#include <algorithm>

#include "absl/time/clock.h"

namespace ocisdk {

SystemClock::SystemClock()
    : wall_start_(absl::Now()), steady_start_(std::chrono::steady_clock::now()) {}

absl::Time SystemClock::Now() const {
  return wall_start_ + absl::FromChrono(std::chrono::steady_clock::now() - steady_start_);
}

absl::Time SystemClock::WallNow() const { return absl::Now(); }

bool SystemClock::SleepFor(absl::Duration duration) {
  std::unique_lock lock(mutex_);
  return !wake_.wait_for(lock, BoundedWait(duration), [this] { return interrupted_; });
}

void SystemClock::Interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = true;
  wake_.notify_all();
}

std::chrono::nanoseconds BoundedWait(absl::Duration duration) {
  return absl::ToChronoNanoseconds(std::clamp(duration, absl::ZeroDuration(), absl::Hours(24)));
}

}  // namespace ocisdk
