// Whether the scheduler would put a pod on a new node, and if not, why. Pure functions.
#pragma once

#include <string>
#include <vector>

#include "provider/model/node_template.h"
#include "provider/scheduling/manifests.h"

namespace provider {

struct Obstacle {
  // Such as "resources" or "taint".
  std::string rule;
  std::string message;
  std::string fix;
};

// What keeps the pod from waking any pool at all.
std::vector<Obstacle> ObstaclesOf(const PodSpec& pod, const Manifests& cluster);
// What keeps it off such a node, once that runs the DaemonSets.
std::vector<Obstacle> ObstaclesOn(const NodeTemplate& node, const PodSpec& pod,
                                  const Manifests& cluster);
// The pod's claims whose place cannot be told from these objects.
std::vector<std::string> UnknownClaimsOf(const PodSpec& pod, const Manifests& cluster);

}  // namespace provider
