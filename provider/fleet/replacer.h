// Does between the autoscaler's loops what replacement needs and a loop must not wait for: it buys
// the new machines, and searches. Not thread-safe.
#pragma once

#include "provider/cluster/cluster.h"
#include "provider/fleet/fleet.h"

namespace provider {

// Fails while the cluster cannot be read.
absl::StatusOr<SearchInputs> GatherSearchInputs(const Config& config, const Cluster& cluster,
                                                Fleet& fleet);

// Whether any pool has a policy.
bool IsReplacing(const Fleet& fleet);

class Replacer {
 public:
  // The references must outlive it.
  Replacer(const Config& config, const Cluster& cluster, Fleet& fleet, const base::Clock& clock)
      : config_(config), cluster_(cluster), fleet_(fleet), clock_(clock) {}

  // Does nothing unless a loop has begun since the last call.
  void Step();

 private:
  absl::Status Place(const Replacement::Order& order);

  const Config& config_;
  const Cluster& cluster_;
  Fleet& fleet_;
  const base::Clock& clock_;
  int64_t loops_ = 0;
  absl::Time next_search_ = absl::InfinitePast();
  absl::Time unreadable_since_ = absl::InfiniteFuture();
};

}  // namespace provider
