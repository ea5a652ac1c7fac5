// Drops unsent deletions once the autoscaler has fallen silent. One that crashes or loses its lease
// says no goodbye, and its successor, which talks to another provider, puts drained nodes back to
// work. Thread-safe.
#pragma once

#include <functional>

#include "ocisdk/base/atomic_time.h"
#include "provider/groups/reconciler.h"

namespace provider {

class SilenceWatch final : public Job {
 public:
  // `on_silence` is called once for each silence of `limit`.
  SilenceWatch(absl::Duration limit, const ocisdk::Clock& clock, std::function<void()> on_silence)
      : limit_(limit),
        clock_(clock),
        on_silence_(std::move(on_silence)),
        heard_(clock.Now()),
        handled_(heard_.Get()),
        looked_(handled_) {}

  void Heard() { heard_.Set(clock_.Now()); }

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
  const ocisdk::Clock& clock_;
  const std::function<void()> on_silence_;
  ocisdk::AtomicTime heard_;
  // Used only by the turn in progress.
  absl::Time handled_;
  absl::Time looked_;
};

}  // namespace provider
