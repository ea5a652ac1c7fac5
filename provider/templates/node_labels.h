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

void AddMachineLabels(const PoolDescription& pool, const std::string& region, NodeTemplate& node,
                      std::vector<std::string>& warnings);

void AddOkeLabels(const PoolDescription& pool, const GpuHardware& gpus, bool vcn_native,
                  NodeTemplate& node);

}  // namespace provider
