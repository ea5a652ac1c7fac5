// The gRPC server: the CloudProvider service, health and reflection. Thread-safe.
#pragma once

#include <memory>

#include "provider/groups/fleet.h"

namespace provider {

// Destroying it lets calls in progress finish, then closes the port.
class Server {
 public:
  virtual ~Server() = default;
  virtual int port() const = 0;
};

// The arguments must outlive the server.
absl::StatusOr<std::unique_ptr<Server>> StartServer(Fleet& fleet, const Policy& policy,
                                                    const NodeObserver& observer,
                                                    const ocisdk::Clock& clock);

}  // namespace provider
