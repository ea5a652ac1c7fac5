// The name by which the autoscaler knows a node group. Value type.
#pragma once

#include "base/id.h"
#include "ocisdk/values/ids.h"

namespace provider {

using GroupId = base::Id<struct GroupTag>;

// A configured or discovered pool's group is named by the pool's OCID. A family's member has an id
// of its own, since it is a group before it has a pool.
inline GroupId GroupIdOf(const ocisdk::PoolId& pool) { return GroupId(pool.str()); }

}  // namespace provider
