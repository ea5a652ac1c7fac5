// All that serving and the commands have in common: signed in to OCI, and reading the pools.
// Its members are thread-safe.
#pragma once

#include <memory>
#include <optional>

#include "ocisdk/auth/renewing_credentials.h"
#include "provider/cluster/kube_access.h"
#include "provider/cluster/template_store.h"
#include "provider/fleet/fleet.h"
#include "provider/fleet/offering_book.h"
#include "provider/fleet/stand_in_keeper.h"

namespace provider {

// Each member depends on those before it. Once it is open, only `kubernetes`, `store`, `offers` and
// `stand_ins` may be empty.
struct Session {
  static absl::StatusOr<std::unique_ptr<Session>> Open(const Settings& settings,
                                                       const base::Environment& environment,
                                                       cache::AwaitPages instances,
                                                       ocisdk::RequestObserver observer);
  // Cuts short the calls to OCI that are in flight.
  ~Session();

  // With the warnings about offers and stand-ins.
  FleetStatus Status() const;
  // Empty unless limits are checked, the expander is served or nodes are moved back.
  Offerings CurrentOfferings() const { return offerings ? *offerings->Refresh() : Offerings(); }
  // The jobs that keep `offers` up to date, which the caller is to run.
  std::vector<std::shared_ptr<base::Job>> OfferingReaders();

  base::SystemClock clock;
  std::shared_ptr<const Config> config;
  std::optional<KubeAccess> kubernetes;
  std::unique_ptr<http::Transport> transport;
  std::optional<TemplateStore> store;
  std::optional<ocisdk::RenewingCredentials> credentials;
  std::optional<ocisdk::RateLimiter> limiter;
  std::optional<ocisdk::Connection> connection;
  std::optional<ocisdk::Client> client;
  std::unique_ptr<Cloud> cloud;
  std::optional<FamilyCloud> families;
  // Refers to the fleet, but must outlast its threads.
  std::unique_ptr<OfferingBook> offerings;
  std::optional<Fleet> fleet;
  // With Kubernetes access. The caller is to run it.
  std::shared_ptr<StandInKeeper> stand_ins;
};

}  // namespace provider
