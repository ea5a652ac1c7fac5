// Withdraws unsent deletions once the autoscaler has fallen silent. One that crashes or loses its
// lease says no goodbye, and its successor, which talks to another provider, puts drained nodes
// back to work. Thread-safe.
#pragma once

#include <functional>

#include "base/atomic_time.h"
#include "base/mutex.h"
#include "base/work_queue.h"

namespace provider {

class SilenceWatch final : public base::Job {
 public:
  // `on_silence` is called once for each silence of `limit`. Without one it is three of the
  // autoscaler's loops, and at least 30 s.
  SilenceWatch(std::optional<absl::Duration> limit, const base::Clock& clock,
               std::function<void()> on_silence)
      : given_limit_(limit),
        clock_(clock),
        on_silence_(std::move(on_silence)),
        heard_(clock.Now()),
        started_(heard_.Get()),
        handled_(started_),
        looked_(handled_) {}

  void Heard() { heard_.Set(clock_.Now()); }
  void OnLoop() {
    const base::MutexLock lock(mutex_);
    const absl::Time now = clock_.Now();
    loops_ = {now - last_loop_, loops_.first};
    last_loop_ = now;
  }
  absl::Duration Uptime() const { return clock_.Now() - started_; }
  // Since the last call. Infinite before the first.
  absl::Duration Silence() const {
    const absl::Time heard = heard_.Get();
    return heard == started_ ? absl::InfiniteDuration() : clock_.Now() - heard;
  }
  // No other replica can have taken over yet.
  bool Leads() const { return Silence() < Limit(); }
  // Otherwise this replica stands by, or its autoscaler is down.
  static bool IsInUse(absl::Duration silence) { return silence < absl::Minutes(2); }

  Due NextDue() const override {
    const absl::Time heard = heard_.Get();
    return {.urgent = (heard == handled_ ? looked_ : heard) + Limit()};
  }

  void RunTurn() override {
    const absl::Time heard = heard_.Get();
    looked_ = clock_.Now();
    if (heard == handled_ || looked_ - heard < Limit()) return;
    handled_ = heard;
    on_silence_();
  }

 private:
  absl::Duration Limit() const {
    const base::MutexLock lock(mutex_);
    // The shorter, since the other may have been an outage.
    const absl::Duration loop = std::min(loops_.first, loops_.second);
    return given_limit_.value_or(std::max(absl::Seconds(30), 3 * loop));
  }

  const std::optional<absl::Duration> given_limit_;
  const base::Clock& clock_;
  const std::function<void()> on_silence_;
  base::AtomicTime heard_;
  const absl::Time started_;
  // Used only by the turn in progress.
  absl::Time handled_;
  absl::Time looked_;

  mutable base::Mutex mutex_;
  absl::Time last_loop_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();
  // How long the last two took.
  std::pair<absl::Duration, absl::Duration> loops_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
