// The backend for OKE's managed node pools.
#pragma once

#include "provider/oci/backend.h"
#include "provider/oci/getters.h"

namespace provider {

std::unique_ptr<PoolBackend> MakeNodePoolBackend(PoolId id, const ocisdk::Client& client,
                                                 Getters& getters);

}  // namespace provider
