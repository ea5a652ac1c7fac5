// What the autoscaler's own flags say of the nodes that it buys and drains. Value types and a pure
// function.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "provider/model/pod.h"

namespace provider {

struct AutoscalerArgs {
  struct Range {
    double min = 0;
    double max = std::numeric_limits<double>::infinity();
  };

  // For the whole cluster.
  Range nodes;
  Range cores;
  Range memory_gib;
  bool limits_gpus = false;

  bool scales_down = true;
  bool scales_down_unready = true;
  // After a growth it drains no node for this long: of that pool if the delay is local, or else of
  // any.
  absl::Duration delay_after_add = absl::Minutes(10);
  bool delay_is_local = false;

  bool skips_system_pods = true;
  // Once it is this old, a kube-system pod no longer keeps its node.
  absl::Duration system_pod_timeout = absl::Hours(1);
  bool skips_local_storage = true;
  bool skips_custom_controllers = true;
  int lowest_priority = kLowestPriorityServed;
};

// Passes over those that do not matter.
absl::StatusOr<AutoscalerArgs> ParseAutoscalerArgs(const std::vector<std::string>& arguments);

}  // namespace provider
