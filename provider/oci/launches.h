// Finds out from work requests why a pool has fewer machines than its size, and whether more may be
// about to come. Thread-safe.
#pragma once

#include <vector>

#include "ocisdk/services/work_requests.h"
#include "provider/model/description.h"
#include "provider/model/observation.h"

namespace provider {

// Fails only if OCI may answer another time: work requests that it refuses count as none, since the
// pool must work without that permission.
absl::StatusOr<Launches> ReadLaunches(const ocisdk::WorkRequestClient& client,
                                      const PoolSummary& pool, const ocisdk::CallOptions& options);

}  // namespace provider
