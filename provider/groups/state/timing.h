// How long a node group waits for things. Value type.
#pragma once

#include <algorithm>

#include "absl/time/time.h"

namespace provider {

struct Timing {
  // How long OCI's reads may go on contradicting one another. Longer is safer, and slower to
  // believe a machine that vanished or a size that someone set back.
  absl::Duration read_lag = absl::Seconds(20);
  // Between reads of a pool in which nothing is happening.
  absl::Duration idle_poll = absl::Minutes(10);

  // How long a write may stay out of every read before the reads are believed.
  absl::Duration write_lag() const { return 6 * read_lag; }

  // Below the autoscaler's provision time, so that it hears of the failure.
  static constexpr absl::Duration kGrowthOwedFor = absl::Minutes(10);
  // Since the last removal that OCI accepted. Outlasts the boot of a bare-metal machine, during
  // which an instance pool refuses to detach.
  static constexpr absl::Duration kRemovalOwedFor = absl::Minutes(20);
  // OCI itself gives up on a starved pool after 24 hours.
  static constexpr absl::Duration kShrinkOwedFor = absl::Hours(25);
  // A machine whose removal OCI accepted and never carried out shows as running again.
  static constexpr absl::Duration kRemovalTakesAtMost = absl::Minutes(10);
  // A Node that the autoscaler presented this recently still exists.
  static constexpr absl::Duration kNodeRememberedFor = absl::Minutes(10);
  // A terminated machine's Node may linger, and be deleted a second time.
  static constexpr absl::Duration kGoneRememberedFor = absl::Minutes(15);
  // After a start, by when the autoscaler has presented every Node.
  static constexpr absl::Duration kFirstLoop = absl::Seconds(30);
  // Well past any provision time: its Node would have registered by now.
  static constexpr absl::Duration kOldMachine = absl::Hours(1);
};

// Pauses that grow with the time that something has been failing.
class Backoff {
 public:
  Backoff(absl::Duration shortest, absl::Duration longest)
      : shortest_(shortest), longest_(longest) {}

  void Failed(absl::Time now) {
    since_ = std::min(since_, now);
    until_ = now + std::clamp((now - since_) / 3, shortest_, longest_);
  }
  void Reset() { *this = Backoff(shortest_, longest_); }
  // Allows one attempt at once, without forgetting the failures.
  void Skip() { until_ = absl::InfinitePast(); }

  bool failing() const { return since_ != absl::InfiniteFuture(); }
  absl::Time until() const { return until_; }

 private:
  absl::Duration shortest_;
  absl::Duration longest_;
  absl::Time since_ = absl::InfiniteFuture();
  absl::Time until_ = absl::InfinitePast();
};

}  // namespace provider
