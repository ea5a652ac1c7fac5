// Finds out from work requests why a pool has fewer machines than its size. Thread-safe.
#pragma once

#include <vector>

#include "ocisdk/services/work_requests.h"
#include "provider/pools/description.h"
#include "provider/pools/observation.h"

namespace provider {

// Never has an empty code, which the autoscaler would discard.
LaunchError MakeLaunchError(const std::string& code, const std::string& message);

// Adds the failures that no later launch has overtaken, if the observation is short of machines.
// Work requests that cannot be read count as none: the pool must work without that permission.
void AddWorkRequestFailures(const ocisdk::WorkRequestClient& client, const PoolSummary& pool,
                            const ocisdk::CallOptions& options, Observation& observation);

}  // namespace provider
