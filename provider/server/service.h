// The CloudProvider service: each RPC as a call on the fleet. Thread-safe.
#pragma once

#include "provider/groups/fleet.h"
#include "provider/server/method.h"

namespace provider {

// `fleet` and `policy` must outlive the result.
Methods MakeService(Fleet& fleet, const Policy& policy, NodeObserver observer);

}  // namespace provider
