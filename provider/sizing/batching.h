// A workload's pods come one after another, and a machine that is sized for the first few is too
// small. This holds the purchase back while they keep coming. Time is passed in. Not thread-safe.
#pragma once

#include <set>
#include <string>

#include "provider/model/cluster_state.h"

namespace provider {

class Batching {
 public:
  // Longer than the watch takes to show a pod.
  static constexpr absl::Duration kQuiet = absl::Milliseconds(1500);
  // Shorter than a loop of the autoscaler, so that at most one passes.
  static constexpr absl::Duration kLongest = absl::Seconds(8);

  void OnPending(const Objects<Pod>& pending, absl::Time now);
  // `wanted` is whether anything is to be bought.
  bool Holds(bool wanted, absl::Time now);

 private:
  std::set<std::string> known_;
  absl::Time last_arrival_ = absl::InfinitePast();
  absl::Time wanted_since_ = absl::InfiniteFuture();
};

}  // namespace provider
