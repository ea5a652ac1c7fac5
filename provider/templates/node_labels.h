// The labels and taints that Kubernetes, OCI's cloud controller and OKE give a Node unasked.
// Pure functions.
#pragma once

#include <string>
#include <vector>

#include "provider/gpu/stack.h"
#include "provider/pools/description.h"
#include "provider/templates/node_template.h"

namespace provider {

// The availability domain without the tenancy's prefix.
std::string ZoneOf(const std::string& availability_domain);

NodeTemplate MachineLabels(const PoolDescription& pool, const std::string& region,
                           std::vector<std::string>& warnings);

NodeTemplate OkeLabels(const PoolDescription& pool, const GpuHardware& gpus, bool vcn_native);

}  // namespace provider
