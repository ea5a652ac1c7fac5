#include "provider/oci/capacity_check.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace provider {

absl::Status CheckCapacity(Cloud& cloud, const PoolId& id, const PoolDescription& pool,
                           absl::Time now, absl::Time deadline) {
  if (pool.several_shapes || pool.several_sizes || pool.overridden) return absl::OkStatus();
  const absl::StatusOr<bool> room =
      cloud.HasRoom(pool, {now + std::min(absl::Seconds(2), (deadline - now) / 2), true});
  LOG_IF(WARNING, !room.ok()) << id
                              << ": growing without a capacity report: " << room.status().message();
  if (room.value_or(true)) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("OCI reports no capacity for ",
                                                   base::Printable(pool.shape.name),
                                                   " in any placement of the pool"));
}

}  // namespace provider
