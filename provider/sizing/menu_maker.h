// Works out the template and the price of each size on a family's ladders. A pure function.
#pragma once

#include "provider/families/resolved_family.h"
#include "provider/offerings/menu.h"

namespace provider {

// Its lines are yet to be stocked.
Menu MenuOf(const ResolvedFamily& family, const Config& config, const LearntTemplates& learnt);

}  // namespace provider
