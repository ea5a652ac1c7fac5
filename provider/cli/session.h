// All that serving and the commands have in common: signed in to OCI, and reading the pools.
// Its members are thread-safe.
#pragma once

#include <memory>
#include <optional>

#include "ocisdk/auth/renewing_credentials.h"
#include "provider/groups/fleet.h"
#include "provider/nodes/kube_access.h"

namespace provider {

// Each member depends on those before it. Only `kubernetes` may be empty once it is open.
struct Session {
  static absl::StatusOr<std::unique_ptr<Session>> Open(const Settings& settings,
                                                       const ocisdk::Environment& environment,
                                                       ocisdk::RequestObserver observer);
  // Cuts short the calls to OCI that are in flight.
  ~Session();

  ocisdk::SystemClock clock;
  std::shared_ptr<const Policy> policy;
  std::optional<KubeAccess> kubernetes;
  std::unique_ptr<ocisdk::Transport> transport;
  std::optional<ocisdk::RenewingCredentials> credentials;
  std::optional<ocisdk::RateLimiter> limiter;
  std::optional<ocisdk::Connection> connection;
  std::optional<ocisdk::Client> client;
  std::unique_ptr<Cloud> cloud;
  std::optional<Fleet> fleet;
};

}  // namespace provider
