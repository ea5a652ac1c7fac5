#include "provider/cli/session.h"

#include "ocisdk/auth/config_file.h"
#include "ocisdk/auth/sources.h"

#include "provider/fleet/limit_reader.h"
#include "provider/fleet/report_reader.h"

namespace provider {
namespace {

// Only the way that was chosen is tried.
absl::StatusOr<ocisdk::SignIn> SignIn(const Settings& settings,
                                      const ocisdk::SourceContext& context) {
  const std::string file = settings.oci_config_file.empty()
                               ? ocisdk::DefaultConfigPath(context.environment)
                               : context.environment.ExpandHome(settings.oci_config_file);
  switch (settings.auth) {
    case Auth::kSecurityToken:
      return ocisdk::WithSecurityToken(file, settings.oci_profile, context);
    case Auth::kInstancePrincipal:
      return ocisdk::WithInstancePrincipal(context);
    case Auth::kWorkloadIdentity:
      return ocisdk::WithWorkloadIdentity(context);
    case Auth::kResourcePrincipal:
      return ocisdk::WithResourcePrincipal(context);
    case Auth::kDelegationToken:
      return ocisdk::WithDelegationToken(file, settings.oci_profile, context);
    case Auth::kApiKey:
      break;
  }
  return ocisdk::WithApiKey(file, settings.oci_profile, context);
}

absl::StatusOr<std::unique_ptr<http::Transport>> OpenTransport(
    const Settings& settings, const base::Environment& environment) {
  if (!settings.oci_ca_file.empty()) {
    ASSIGN_OR_RETURN(const std::string roots, base::ReadTextFile(settings.oci_ca_file));
    RETURN_IF_ERROR(
        base::WithContext(ocisdk::Certificate::FromPem(roots).status(), settings.oci_ca_file));
  }
  ASSIGN_OR_RETURN(auto proxy, http::Proxy::FromEnvironment(environment));
  return http::MakeTransport({.ca_file = settings.oci_ca_file, .proxy = std::move(proxy)});
}

absl::StatusOr<std::optional<KubeAccess>> FindKubernetes(const Settings& settings,
                                                         const base::Environment& environment,
                                                         const base::Clock& clock) {
  if (settings.in_cluster) return KubeAccess::InCluster(environment);
  if (!settings.kubeconfig.empty())
    return KubeAccess::FromKubeconfig(environment.ExpandHome(settings.kubeconfig), environment,
                                      clock);
  return std::nullopt;
}

ocisdk::RateLimiter::Options RateFor(const Settings& settings) {
  ocisdk::RateLimiter::Options rate;
  // A pool's first read takes about three requests, and start-up should not queue.
  rate.burst += 4.0 * static_cast<double>(settings.pools.size() + 100 * (settings.discovery.size() +
                                                                         settings.families.size()));
  return rate;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const Settings& settings,
                                                       const base::Environment& environment,
                                                       cache::AwaitPages instances,
                                                       ocisdk::RequestObserver observer) {
  auto session = std::make_unique<Session>();
  base::Clock& clock = session->clock;
  ASSIGN_OR_RETURN(Catalog catalog, LoadCatalog(settings.catalog_file));
  ASSIGN_OR_RETURN(session->kubernetes, FindKubernetes(settings, environment, clock));
  ASSIGN_OR_RETURN(session->transport, OpenTransport(settings, environment));
  ASSIGN_OR_RETURN(const ocisdk::SignIn sign_in,
                   base::WithContext(SignIn(settings, {environment, *session->transport, clock,
                                                       settings.region, settings.endpoint}),
                                     "OCI credentials"));
  ASSIGN_OR_RETURN(ocisdk::Endpoints endpoints, ocisdk::EndpointsOf(sign_in.region));
  endpoints.core = settings.endpoint.value_or(endpoints.core);
  endpoints.limits = settings.endpoint.value_or(endpoints.limits);
  endpoints.container_engine =
      settings.oke_endpoint.value_or(settings.endpoint.value_or(endpoints.container_engine));
  session->config =
      std::make_shared<const Config>(Config{settings, std::move(catalog), sign_in.region.name});

  session->credentials.emplace(sign_in.source, clock);
  session->limiter.emplace(RateFor(settings));
  session->connection.emplace(*session->transport, *session->credentials, *session->limiter, clock,
                              std::move(observer));
  session->client.emplace(*session->connection, endpoints);
  session->cloud =
      MakeCloud(*session->client, session->config->catalog.processors, clock, instances);
  session->families.emplace(*session->client, *session->cloud, clock);
  LearntTemplates learnt;
  if (settings.learn_templates) {
    session->store.emplace(*session->kubernetes, *session->transport,
                           settings.templates_config_map);
    // Now, so that the autoscaler's first loop has them. The learner reports a failure and retries.
    learnt = session->store->Load().value_or(LearntTemplates());
  }
  session->fleet.emplace(session->config, *session->cloud, clock, std::move(learnt),
                         &*session->families);
  if (settings.check_limits || settings.expander.address || !settings.move_back.empty())
    session->offerings =
        std::make_unique<OfferingBook>(session->fleet->snapshot(), settings.check_limits, clock);
  if (session->kubernetes) {
    session->stand_ins = std::make_shared<StandInKeeper>(
        *session->kubernetes, *session->transport, settings.stand_in_owner, *session->fleet, clock);
  }
  return session;
}

FleetStatus Session::Status() const {
  FleetStatus status = fleet->Status();
  if (offerings) std::ranges::copy(offerings->Warnings(), std::back_inserter(status.warnings));
  if (stand_ins) std::ranges::copy(stand_ins->Warnings(), std::back_inserter(status.warnings));
  return status;
}

std::vector<std::shared_ptr<base::Job>> Session::OfferingReaders() {
  if (!offerings) return {};
  const Settings& settings = config->settings;
  std::vector<std::shared_ptr<base::Job>> readers = {
      std::make_shared<LimitReader>(settings, *client, *offerings, clock)};
  if (settings.expander.address)
    readers.push_back(std::make_shared<ReportReader>(settings, *cloud, *offerings, clock));
  return readers;
}

Session::~Session() {
  if (transport) transport->Shutdown();
  clock.Interrupt();
}

}  // namespace provider
