// What a sound proposal must wait for. A pure function.
#pragma once

#include <string>

#include "provider/replacement/search/census.h"

namespace provider {

// Such as "its window". Empty if it may begin once its reason has lasted. `ahead` is how many of
// its scope's proposals are taken to have begun.
std::string WaitOf(const Proposal& proposal, const Census& census, int ahead);

}  // namespace provider
