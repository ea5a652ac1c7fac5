// Time as a dependency, so that tests can move it. Implementations are thread-safe.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "absl/time/time.h"

namespace ocisdk {

class Clock {
 public:
  virtual ~Clock() = default;

  // Never jumps. For deadlines and ages.
  virtual absl::Time Now() const = 0;
  // The calendar's time. For signatures and for comparing with a server's timestamps.
  virtual absl::Time WallNow() const = 0;
  // False if the process is stopping and the sleep was cut short.
  virtual bool SleepFor(absl::Duration duration) = 0;
};

class SystemClock final : public Clock {
 public:
  SystemClock();

  absl::Time Now() const override;
  absl::Time WallNow() const override;
  bool SleepFor(absl::Duration duration) override;

  // Ends every current and future sleep.
  void Interrupt();

 private:
  const absl::Time wall_start_;
  const std::chrono::steady_clock::time_point steady_start_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool interrupted_ = false;
};

// For std::condition_variable::wait_for, which overflows on very long durations.
std::chrono::nanoseconds BoundedWait(absl::Duration duration);

}  // namespace ocisdk
