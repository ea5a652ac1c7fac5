// The backend for Compute instance pools.
#pragma once

#include "provider/oci/backend.h"
#include "provider/oci/getters.h"

namespace provider {

PoolSummary Summarize(const ocisdk::InstancePool& pool);

std::unique_ptr<PoolBackend> MakeInstancePoolBackend(PoolId id, const ocisdk::Client& client,
                                                     Getters& getters);

}  // namespace provider
