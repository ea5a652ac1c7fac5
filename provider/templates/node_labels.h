// The labels and taints that Kubernetes, OCI's cloud controller and OKE give a Node unasked.
// Pure functions.
#pragma once

#include <string>
#include <vector>

#include "provider/gpu/stack.h"
#include "provider/model/description.h"
#include "provider/model/node_template.h"

namespace provider {

// As the label kubernetes.io/os spells it.
std::string OperatingSystemOf(const ocisdk::Image& image);

NodeTemplate MachineLabels(const PoolDescription& pool, const std::string& region);

NodeTemplate OkeLabels(const PoolDescription& pool, const GpuHardware& gpus, bool vcn_native,
                       std::vector<std::string>& warnings);

// The value of kComputeClusterLabel. Empty unless all its machines are in one compute cluster.
std::string ComputeClusterLabelOf(const PoolDescription& pool);

}  // namespace provider
