// The stand-in ResourceSlices that there should be. Pure functions.
#pragma once

#include <string>
#include <vector>

#include "provider/model/group_view.h"
#include "provider/plan/shortfall.h"

namespace provider {

// Every stand-in of that group has a name that begins so.
std::string StandInPrefixOf(const GroupId& group);

// One for each of the pool's drivers that its Nodes have not turned out to lack. A pool that cannot
// grow keeps them while it has machines, since those that are on their way need them too.
std::vector<StandIn> StandInsFor(const GroupView& pool, const FamilySizes& families,
                                 const Shortfall& withheld);

}  // namespace provider
