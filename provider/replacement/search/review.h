// Checks the replacements that are under way against the pods as they are now. A function with no
// effect but on its arguments.
#pragma once

#include "provider/replacement/search/market.h"

namespace provider {

// Afterwards the census has their pods moved and their disruption budgets spent, so that no other
// replacement counts on the same room.
Verdicts Review(Census& census, const Market& market);

}  // namespace provider
