// Matches the cluster's Nodes to machines once, for every feature that needs that. Thread-safe.
#pragma once

#include <functional>
#include <memory>

#include "base/clock.h"
#include "base/mutex.h"
#include "provider/fleet/registry/node_matcher.h"
#include "provider/model/cluster_state.h"
#include "provider/model/matched_nodes.h"

namespace provider {

class NodeIndex {
 public:
  using Identify = std::function<NodeMatch(const NodeRef&)>;

  // The references must outlive it.
  NodeIndex(Identify identify, const Snapshot& snapshot, const base::Clock& clock)
      : identify_(std::move(identify)), snapshot_(snapshot), clock_(clock) {}

  // The last result, if neither the Nodes nor the fleet have changed. Null if `nodes` is.
  std::shared_ptr<const MatchedNodes> Of(std::shared_ptr<const Objects<Node>> nodes);

  // The registry has learnt something else.
  void Invalidate();

 private:
  std::shared_ptr<const MatchedNodes> Match(const Objects<Node>& nodes) const;

  const Identify identify_;
  const Snapshot& snapshot_;
  const base::Clock& clock_;

  // Taken before any group's lock.
  base::Mutex mutex_;
  std::shared_ptr<const Objects<Node>> nodes_ ABSL_GUARDED_BY(mutex_);
  int64_t version_ ABSL_GUARDED_BY(mutex_) = -1;
  absl::Time made_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const MatchedNodes> matched_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
