// Asks OCI whether a pool can launch, before growing it. Thread-safe.
#pragma once

#include "provider/oci/backend.h"

namespace provider {

// RESOURCE_EXHAUSTED only if OCI's report covers the pool and says that it has no room. Takes at
// most half the time to `deadline`.
absl::Status CheckCapacity(Cloud& cloud, const PoolId& id, const PoolDescription& pool,
                           absl::Time now, absl::Time deadline);

}  // namespace provider
