// Shows some of a pool's machines as a group of their own that can only shrink. The autoscaler
// sizes a group's new nodes by copying one that it has, so this keeps it from copying those. Pure
// functions.
#pragma once

#include <set>

#include "provider/model/group_view.h"

namespace provider {

// The id of the whole pool's group, given that or its outdated part's.
GroupId WholeGroupOf(const GroupId& id);
GroupId OutdatedGroupOf(const GroupId& whole);

// Between them they have the whole's machines, target and limits. The slots are the first's, and
// the machines in `aside` the second's.
GroupView CurrentPart(const GroupView& whole, const std::set<InstanceId>& aside);
GroupView OutdatedPart(const GroupView& whole, const std::set<InstanceId>& aside);

}  // namespace provider
