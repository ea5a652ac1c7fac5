// Whether the pods of ProvisioningRequests have their Nodes. Pure functions.
#pragma once

#include <vector>

#include "provider/replacement/search/inputs.h"

namespace provider {

enum class NodesFor {
  // They are Ready, and have their devices.
  kHere,
  // The rest are on their way.
  kComing,
  kLacking
};

// For each job in turn, so that no room is counted twice. One that is lacking takes none.
std::vector<NodesFor> FindRoom(const std::vector<Objects<Pod>>& jobs, const SearchInputs& inputs);

}  // namespace provider
