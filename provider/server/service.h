// The CloudProvider service: it encodes the plan, and passes writes on to the fleet. Thread-safe.
#pragma once

#include "provider/fleet/fleet.h"
#include "provider/server/method.h"

namespace provider {

// `fleet` and `config` must outlive the result.
Methods MakeService(Fleet& fleet, const Config& config);

}  // namespace provider
