// The output of `prune`. Pure function.
#pragma once

#include "provider/inspect/report.h"
#include "provider/oci/prune.h"

namespace provider {

Report PruneReport(const std::vector<Pruned>& pools, bool confirmed);

}  // namespace provider
