// The backend for OKE's managed node pools.
#pragma once

#include "provider/pools/backend.h"

namespace provider {

PoolSummary Summarize(const ocisdk::NodePool& pool);

std::unique_ptr<PoolBackend> MakeNodePoolBackend(PoolId id, const ocisdk::Client& client,
                                                 cache::ShapeGetter& shapes);

}  // namespace provider
