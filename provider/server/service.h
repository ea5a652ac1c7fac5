// The CloudProvider service: each RPC as a call on the fleet. Thread-safe.
#pragma once

#include <memory>

#include "provider/groups/fleet.h"

namespace grpc {
class Service;
}

namespace provider {

std::unique_ptr<grpc::Service> MakeService(Fleet& fleet, const Policy& policy,
                                           const NodeObserver& observer,
                                           const ocisdk::Clock& clock);

}  // namespace provider
