#include "provider/cli/session.h"

#include "ocisdk/auth/config_file.h"
#include "ocisdk/auth/sources.h"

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
    case Auth::kApiKey:
      break;
  }
  return ocisdk::WithApiKey(file, settings.oci_profile, context);
}

absl::StatusOr<std::unique_ptr<ocisdk::Transport>> OpenTransport(
    const Settings& settings, const ocisdk::Environment& environment) {
  if (!settings.oci_ca_file.empty()) {
    ASSIGN_OR_RETURN(const std::string roots, ocisdk::ReadTextFile(settings.oci_ca_file));
    RETURN_IF_ERROR(
        ocisdk::WithContext(ocisdk::Certificate::FromPem(roots).status(), settings.oci_ca_file));
  }
  ASSIGN_OR_RETURN(auto proxy, ocisdk::Proxy::FromEnvironment(environment));
  return ocisdk::MakeTransport({.ca_file = settings.oci_ca_file, .proxy = std::move(proxy)});
}

absl::StatusOr<std::optional<KubeAccess>> FindKubernetes(const Settings& settings,
                                                         const ocisdk::Environment& environment) {
  if (settings.in_cluster) return KubeAccess::InCluster(environment);
  if (!settings.kubeconfig.empty())
    return KubeAccess::FromKubeconfig(environment.ExpandHome(settings.kubeconfig));
  return std::nullopt;
}

ocisdk::RateLimiter::Options RateFor(const Settings& settings) {
  ocisdk::RateLimiter::Options rate;
  // A pool's first read takes about three requests, and start-up should not queue.
  rate.burst += 4.0 * static_cast<double>(settings.pools.size() + 100 * settings.discovery.size());
  return rate;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const Settings& settings,
                                                       const ocisdk::Environment& environment,
                                                       ocisdk::RequestObserver observer) {
  auto session = std::make_unique<Session>();
  ocisdk::Clock& clock = session->clock;
  ASSIGN_OR_RETURN(Catalog catalog, LoadCatalog(settings.catalog_file));
  ASSIGN_OR_RETURN(session->kubernetes, FindKubernetes(settings, environment));
  ASSIGN_OR_RETURN(session->transport, OpenTransport(settings, environment));
  ASSIGN_OR_RETURN(const ocisdk::SignIn sign_in,
                   ocisdk::WithContext(SignIn(settings, {environment, *session->transport, clock,
                                                         settings.region, settings.endpoint}),
                                       "OCI credentials"));
  ASSIGN_OR_RETURN(ocisdk::Endpoints endpoints, ocisdk::EndpointsOf(sign_in.region));
  endpoints.core = settings.endpoint.value_or(endpoints.core);
  endpoints.container_engine =
      settings.oke_endpoint.value_or(settings.endpoint.value_or(endpoints.container_engine));
  session->policy =
      std::make_shared<const Policy>(Policy{settings, std::move(catalog), sign_in.region.name});

  session->credentials.emplace(sign_in.source, clock);
  session->limiter.emplace(RateFor(settings));
  session->connection.emplace(*session->transport, *session->credentials, *session->limiter, clock,
                              std::move(observer));
  session->client.emplace(*session->connection, endpoints);
  session->cloud = MakeCloud(*session->client, session->policy->catalog.processors, clock);
  session->fleet.emplace(session->policy, *session->cloud, clock);
  return session;
}

Session::~Session() {
  if (transport) transport->Shutdown();
  clock.Interrupt();
}

}  // namespace provider
