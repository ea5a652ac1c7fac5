// The work queue's lanes, one for each service that can hang by itself. Constants.
#pragma once

#include "base/work_queue.h"
#include "provider/model/description.h"

namespace provider {

inline constexpr base::Lane kComputeLane{1};
inline constexpr base::Lane kOkeLane{2};
inline constexpr base::Lane kKubernetesLane{3};

inline base::Lane LaneOf(PoolKind kind) {
  return kind == PoolKind::kNodePool ? kOkeLane : kComputeLane;
}

}  // namespace provider
