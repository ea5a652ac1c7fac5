// Shows a pool's outdated machines, those launched before it last changed, as a group of their own
// that can only shrink. The autoscaler sizes a group's new nodes by copying one that it has, so it
// then sizes the pool's from the template. Pure functions.
#pragma once

#include "provider/model/group_view.h"

namespace provider {

// The id of the whole pool's group, given that or its outdated part's.
GroupId WholeGroupOf(const GroupId& id);

// Between them they have the whole's machines, target and limits. The slots are the first's.
GroupView CurrentPart(const GroupView& whole);
GroupView OutdatedPart(const GroupView& whole);

// As the autoscaler is to see them: in their parts, and without those that are gone.
GroupViews ShownGroups(const GroupViews& wholes);

}  // namespace provider
