// Time as a dependency, so that tests can move it. Implementations are thread-safe.
#pragma once

#include <chrono>

#include "absl/time/time.h"
#include "base/mutex.h"

namespace base {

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
  Mutex mutex_;
  CondVar wake_;
  bool interrupted_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace base
