// Plans what the families with requirements should buy for the pods that are pending. The
// autoscaler still judges what fits, so a poor plan costs money and breaks nothing. Pure functions.
#pragma once

#include "provider/replacement/search/inputs.h"

namespace provider {

// Those that the autoscaler would buy a node for, and whose constraints are understood.
Objects<Pod> UnschedulablePods(const Objects<Pod>& pods, int lowest_priority);

// In the order in which they are to be made. Each family plans for all the pods that it can run,
// and the expander chooses between families.
std::vector<PlannedGrowth> PlanGrowths(const Objects<Pod>& pending, const SearchInputs& inputs);

}  // namespace provider
