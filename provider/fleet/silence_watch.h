// Withdraws unsent deletions once the autoscaler has fallen silent. One that crashes or loses its
// lease says no goodbye, and its successor, which talks to another provider, puts drained nodes
// back to work. Thread-safe.
#pragma once

#include <functional>

#include "base/atomic_time.h"
#include "base/work_queue.h"

namespace provider {

class SilenceWatch final : public base::Job {
 public:
  // `on_silence` is called once for each silence of `limit`.
  SilenceWatch(absl::Duration limit, const base::Clock& clock, std::function<void()> on_silence)
      : limit_(limit),
        clock_(clock),
        on_silence_(std::move(on_silence)),
        heard_(clock.Now()),
        started_(heard_.Get()),
        handled_(started_),
        looked_(handled_) {}

  void Heard() { heard_.Set(clock_.Now()); }
  absl::Duration Uptime() const { return clock_.Now() - started_; }
  // Since the last call. Infinite before the first.
  absl::Duration Silence() const {
    const absl::Time heard = heard_.Get();
    return heard == started_ ? absl::InfiniteDuration() : clock_.Now() - heard;
  }
  // No other replica can have taken over yet.
  bool Leads() const { return Silence() < limit_; }
  // Otherwise this replica stands by, or its autoscaler is down.
  static bool IsInUse(absl::Duration silence) { return silence < absl::Minutes(2); }

  Due NextDue() const override {
    const absl::Time heard = heard_.Get();
    return {.urgent = (heard == handled_ ? looked_ : heard) + limit_};
  }

  void RunTurn() override {
    const absl::Time heard = heard_.Get();
    looked_ = clock_.Now();
    if (heard == handled_ || looked_ - heard < limit_) return;
    handled_ = heard;
    on_silence_();
  }

 private:
  const absl::Duration limit_;
  const base::Clock& clock_;
  const std::function<void()> on_silence_;
  base::AtomicTime heard_;
  const absl::Time started_;
  // Used only by the turn in progress.
  absl::Time handled_;
  absl::Time looked_;
};

}  // namespace provider
