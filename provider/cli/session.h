// All that serving and the commands have in common: signed in to OCI, and reading the pools.
// Its members are thread-safe.
#pragma once

#include <memory>
#include <optional>

#include "ocisdk/auth/renewing_credentials.h"
#include "provider/cluster/cluster.h"
#include "provider/cluster/template_store.h"
#include "provider/fleet/fleet.h"
#include "provider/fleet/offering_reader.h"

namespace provider {

absl::StatusOr<std::unique_ptr<http::Transport>> OpenTransport(
    const Settings& settings, const base::Environment& environment);

// Empty if the settings give no access. `clock` must outlive the result.
absl::StatusOr<std::optional<KubeAccess>> FindKubernetes(const Settings& settings,
                                                         const base::Environment& environment,
                                                         const base::Clock& clock);

// Each member depends on those before it.
struct Session {
  static absl::StatusOr<std::unique_ptr<Session>> Open(const Settings& settings,
                                                       const base::Environment& environment,
                                                       ocisdk::RequestObserver observer);
  // What Open has read from files.
  struct Parts;
  explicit Session(Parts parts);
  // Cuts short the calls that are in flight, and waits for the background work.
  ~Session();

  const std::unique_ptr<base::SystemClock> own_clock;
  base::SystemClock& clock = *own_clock;
  const std::shared_ptr<const Config> config;
  const std::unique_ptr<http::Transport> transport;
  // Null without Kubernetes access.
  const std::unique_ptr<Cluster> cluster;
  // Null unless templates are learnt.
  const std::unique_ptr<const TemplateStore> store;
  ocisdk::RenewingCredentials credentials;
  ocisdk::RateLimiter limiter;
  ocisdk::Connection connection;
  const ocisdk::Client client;
  const std::unique_ptr<Cloud> cloud;
  FamilyCloud families;
  Fleet fleet;
  OfferingReader offerings;
};

}  // namespace provider
