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
    case Auth::kDelegationToken:
      return ocisdk::WithDelegationToken(file, settings.oci_profile, context);
    case Auth::kApiKey:
      break;
  }
  return ocisdk::WithApiKey(file, settings.oci_profile, context);
}

ocisdk::RateLimiter::Options RateFor(const Settings& settings) {
  ocisdk::RateLimiter::Options rate;
  // A pool's first read takes about three requests, and start-up should not queue.
  rate.burst += 4.0 * static_cast<double>(settings.pools.size() + 100 * (settings.discovery.size() +
                                                                         settings.families.size()));
  return rate;
}

Fleet::Options FleetOptions(Session& session) {
  Fleet::Options options{.families = &session.families};
  // Now, so that the autoscaler's first loop has them. The learner reports a failure and retries.
  if (session.store) options.learnt = session.store->Load().value_or(LearntTemplates());
  options.cluster = session.cluster.get();
  if (session.cluster) options.first_sync_extras.insert(FirstSync::Extra::kNodes);
  if (session.config->settings.check_limits)
    options.first_sync_extras.insert(FirstSync::Extra::kLimits);
  return options;
}

}  // namespace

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

struct Session::Parts {
  std::unique_ptr<base::SystemClock> clock;
  Config config;
  std::unique_ptr<http::Transport> transport;
  std::optional<KubeAccess> kubernetes;
  ocisdk::SignIn sign_in;
  ocisdk::Endpoints endpoints;
  ocisdk::RequestObserver observer;
};

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const Settings& settings,
                                                       const base::Environment& environment,
                                                       ocisdk::RequestObserver observer) {
  auto clock = std::make_unique<base::SystemClock>();
  ASSIGN_OR_RETURN(Catalog catalog, LoadCatalog(settings.catalog_file, settings.catalog_key));
  ASSIGN_OR_RETURN(auto kubernetes, FindKubernetes(settings, environment, *clock));
  ASSIGN_OR_RETURN(auto transport, OpenTransport(settings, environment));
  ASSIGN_OR_RETURN(const ocisdk::SignIn sign_in,
                   base::WithContext(SignIn(settings, {environment, *transport, *clock,
                                                       settings.region, settings.endpoint}),
                                     "OCI credentials"));
  ASSIGN_OR_RETURN(ocisdk::Endpoints endpoints, ocisdk::EndpointsOf(sign_in.region));
  endpoints.core = settings.endpoint.value_or(endpoints.core);
  endpoints.limits = settings.endpoint.value_or(endpoints.limits);
  endpoints.container_engine =
      settings.oke_endpoint.value_or(settings.endpoint.value_or(endpoints.container_engine));
  return std::make_unique<Session>(Parts{std::move(clock),
                                         {settings, std::move(catalog), sign_in.region.name},
                                         std::move(transport),
                                         std::move(kubernetes),
                                         sign_in,
                                         endpoints,
                                         std::move(observer)});
}

Session::Session(Parts parts)
    : own_clock(std::move(parts.clock)),
      config(std::make_shared<const Config>(std::move(parts.config))),
      transport(std::move(parts.transport)),
      cluster(parts.kubernetes ? std::make_unique<Cluster>(*parts.kubernetes, *transport, clock)
                               : nullptr),
      store(config->settings.learns_templates()
                ? std::make_unique<TemplateStore>(cluster->access, *transport,
                                                  config->settings.templates_config_map)
                : nullptr),
      credentials(parts.sign_in.source, clock),
      limiter(RateFor(config->settings)),
      connection(*transport, credentials, limiter, clock, std::move(parts.observer)),
      client(connection, parts.endpoints),
      cloud(MakeCloud(client, config->catalog.processors, clock)),
      families(client, *cloud, clock),
      fleet(config, *cloud, clock, FleetOptions(*this)),
      offerings(config->settings, client, *cloud, fleet, clock) {}

Session::~Session() {
  transport->Shutdown();
  clock.Interrupt();
  fleet.queue().Stop();
}

}  // namespace provider
