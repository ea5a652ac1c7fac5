// What is known as a loop of the autoscaler begins, beside the pools. Value types.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "provider/model/cluster_state.h"
#include "provider/model/matched_nodes.h"

namespace provider {

// What its calls show of the autoscaler.
struct AutoscalerTraits {
  // After this it gives up on a growth.
  absl::Duration provision_time = absl::Minutes(15);
  // From 1.35 on, any per-pool option sets the pool's start-up allowance to zero.
  bool options_end_allowance = true;
};

struct Loop {
  // Null without Kubernetes access, and for a machine without one.
  const Node* NodeOf(const InstanceId& machine) const {
    return nodes ? nodes->Of(machine) : nullptr;
  }

  bool HasNode(const InstanceId& machine) const {
    return NodeOf(machine) != nullptr || !without_node.contains(machine);
  }

  // True if that cannot be known.
  bool HasPublished(const Node& node, const std::string& driver) const {
    if (!published) return true;
    const auto found = published->find(node.name);
    return found != published->end() && found->second.contains(driver);
  }

  absl::Time now;
  // The calendar's time, by which Kubernetes dates its objects.
  absl::Time wall_now;

  // Null while they cannot be read.
  std::shared_ptr<const MatchedNodes> nodes;
  // Empty if ResourceSlices cannot be read.
  std::optional<PublishedDrivers> published;
  // There seem to be none while they cannot be read.
  PendingPods pending;
  bool sees_pods = false;
  // Neither the watch nor the autoscaler has shown a Node of theirs lately.
  std::set<InstanceId> without_node;

  AutoscalerTraits autoscaler;
  // It has started since the last loop, and remembers nothing.
  bool new_autoscaler = false;
  // The last loop got as far as listing the groups.
  bool listed = true;

  std::string gpu_label;
  std::vector<std::string> startup_taints;
};

}  // namespace provider
