// Patches the Nodes that lack something. Not thread-safe.
#pragma once

#include "base/backoff.h"
#include "provider/cluster/cluster.h"
#include "provider/fleet/registry/node_registry.h"

namespace provider {

class NodeKeeper {
 public:
  static constexpr absl::Duration kInterval = absl::Seconds(1);

  // The references must outlive it.
  NodeKeeper(const Cluster& cluster, const NodeRegistry& registry, const base::Clock& clock)
      : cluster_(cluster), registry_(registry), clock_(clock) {}

  // Sends a few patches, the most urgent first.
  void Step(const Objects<Node>& nodes);

 private:
  struct Attempt {
    // No patch of that version can work a second time.
    std::string spent_version;
    absl::Time time = absl::InfinitePast();
    bool failed = false;
  };

  const Cluster& cluster_;
  const NodeRegistry& registry_;
  const base::Clock& clock_;
  // By Node name, for those that still lack something.
  std::map<std::string, Attempt> attempts_;
  base::Backoff outage_{kInterval, absl::Seconds(30)};
};

}  // namespace provider
