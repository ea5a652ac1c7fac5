// Patches the Nodes that lack something. Not thread-safe.
#pragma once

#include "base/backoff.h"
#include "provider/cluster/cluster.h"
#include "provider/model/matched_nodes.h"
#include "provider/replacement/replacements.h"

namespace provider {

class NodeKeeper {
 public:
  static constexpr absl::Duration kInterval = absl::Seconds(1);

  // The references must outlive it.
  NodeKeeper(const Cluster& cluster, const base::Clock& clock) : cluster_(cluster), clock_(clock) {}

  using Marks = std::optional<Replacements::Marks>;

  // Sends a few patches, the most urgent first. Without `marks`, those of replacements stay as they
  // are.
  void Step(const std::shared_ptr<const MatchedNodes>& nodes, const Marks& marks = {});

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
  Marks last_marks_;
  base::Backoff outage_{kInterval, absl::Seconds(30)};
};

}  // namespace provider
