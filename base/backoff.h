// Pauses that grow with the time that something has been failing. Value type.
#pragma once

#include <algorithm>

#include "absl/time/time.h"

namespace base {

class Backoff {
 public:
  // Each pause is that share of the time since the first failure.
  Backoff(absl::Duration shortest, absl::Duration longest, double share = 1.0 / 3)
      : shortest_(shortest), longest_(longest), share_(share) {}

  void Failed(absl::Time now) {
    since_ = std::min(since_, now);
    until_ = now + std::clamp((now - since_) * share_, shortest_, longest_);
  }
  void Reset() { *this = Backoff(shortest_, longest_, share_); }
  // Allows one attempt at that time, without forgetting the failures.
  void EndPauseBy(absl::Time time) { until_ = std::min(until_, time); }

  bool failing() const { return since_ != absl::InfiniteFuture(); }
  absl::Time until() const { return until_; }

 private:
  absl::Duration shortest_;
  absl::Duration longest_;
  double share_;
  absl::Time since_ = absl::InfiniteFuture();
  absl::Time until_ = absl::InfinitePast();
};

}  // namespace base
