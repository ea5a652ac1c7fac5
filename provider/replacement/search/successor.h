// What is to take the place of a node that must go, whatever that costs. A function with no effect
// but on its arguments.
#pragma once

#include "provider/replacement/search/trial.h"

namespace provider {

// Nothing if its pods fit elsewhere, and otherwise the cheapest machines of its own pool or family.
// The error says what stands in the way.
absl::StatusOr<Exchange> SuccessorOf(const Candidate& old, Cause cause, Census& census,
                                     const Market& market, Trial& trial);

}  // namespace provider
