// The CloudProvider service: it encodes the plan, and passes writes on to the fleet. Thread-safe.
#pragma once

#include "provider/fleet/expander.h"
#include "provider/fleet/fleet.h"
#include "provider/server/method.h"

namespace provider {

// The arguments must outlive the result. `expander` is null if there is none.
Methods MakeService(Fleet& fleet, const Config& config, const base::Clock& clock,
                    Expander* expander);

}  // namespace provider
