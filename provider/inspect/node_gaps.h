// How a template differs from its pool's real Nodes. Pure function.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "provider/config/pool_settings.h"
#include "provider/model/node.h"
#include "provider/model/node_template.h"

namespace provider {

struct Gap {
  // "allocatable", "label" or "taint".
  std::string part;
  std::string key;
  // Empty for what is not there; on the real side, for what some Node lacks.
  std::optional<std::string> promised;
  std::optional<std::string> real;
};

struct Comparison {
  // Only Ready Nodes count, since others may not have all their resources yet.
  int nodes = 0;
  std::vector<Gap> gaps;
  // Closes the gaps that a setting can. None takes away a label, a taint or a resource.
  PoolSettings correction;
};

// The real side is what holds for every Node: the least amount, the shared labels and taints.
Comparison CompareWithNodes(const NodeTemplate& promised, const std::vector<Node>& nodes,
                            const std::vector<std::string>& startup_taints = {});

}  // namespace provider
