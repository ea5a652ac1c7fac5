// Patches the Nodes that lack something. Not thread-safe.
#pragma once

#include "base/backoff.h"
#include "provider/cluster/cluster.h"
#include "provider/model/matched_nodes.h"

namespace provider {

class NodeKeeper {
 public:
  static constexpr absl::Duration kInterval = absl::Seconds(1);

  // The references must outlive it.
  NodeKeeper(const Cluster& cluster, const base::Clock& clock) : cluster_(cluster), clock_(clock) {}

  // Sends a few patches, the most urgent first.
  void Step(const std::shared_ptr<const MatchedNodes>& nodes);

 private:
  struct Attempt {
    // No patch of that version can work a second time.
    std::string spent_version;
    absl::Time time = absl::InfinitePast();
    bool failed = false;
  };

  const Cluster& cluster_;
  const base::Clock& clock_;
  // By Node name, for those that still lack something.
  std::map<std::string, Attempt> attempts_;
  std::weak_ptr<const MatchedNodes> last_nodes_;
  base::Backoff outage_{kInterval, absl::Seconds(30)};
};

}  // namespace provider
