#include "provider/cli/serve.h"

#include <glog/logging.h>

#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "ocisdk/auth/config_file.h"
#include "ocisdk/auth/sources.h"
#include "provider/cli/config_reloader.h"
#include "provider/nodes/node_keeper.h"
#include "provider/server/server.h"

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

// Before any thread starts, so that all inherit the mask and only sigwait sees the signals.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

ocisdk::RateLimiter::Options RateFor(const Settings& settings) {
  ocisdk::RateLimiter::Options rate;
  // A pool's first read takes about three requests, and start-up should not queue.
  rate.burst += 4.0 * static_cast<double>(settings.pools.size() + 100 * settings.discovery.size());
  return rate;
}

}  // namespace

absl::Status Serve(const SettingsSources& sources, const Settings& settings) {
  const sigset_t stop_signals = BlockStopSignals();
  FLAGS_logtostderr = true;
  FLAGS_v = settings.verbosity;
  google::InitGoogleLogging("oci-autoscaler-provider");

  const ocisdk::Environment& environment = sources.environment;
  ASSIGN_OR_RETURN(Catalog catalog, LoadCatalog(settings.catalog_file));
  ASSIGN_OR_RETURN(const std::optional<KubeAccess> kubernetes,
                   FindKubernetes(settings, environment));
  ASSIGN_OR_RETURN(const auto transport, OpenTransport(settings, environment));
  ocisdk::SystemClock clock;
  ASSIGN_OR_RETURN(const ocisdk::SignIn sign_in,
                   ocisdk::WithContext(SignIn(settings, {environment, *transport, clock,
                                                         settings.region, settings.endpoint}),
                                       "OCI credentials"));
  ASSIGN_OR_RETURN(ocisdk::Endpoints endpoints, ocisdk::EndpointsOf(sign_in.region));
  endpoints.core = settings.endpoint.value_or(endpoints.core);
  endpoints.container_engine =
      settings.oke_endpoint.value_or(settings.endpoint.value_or(endpoints.container_engine));
  const auto policy =
      std::make_shared<const Policy>(Policy{settings, std::move(catalog), sign_in.region.name});

  ocisdk::RenewingCredentials credentials(sign_in.source, clock);
  ocisdk::RateLimiter limiter(RateFor(settings));
  ocisdk::Connection connection(*transport, credentials, limiter, clock);
  const ocisdk::Client client(connection, endpoints);
  const std::unique_ptr<Cloud> cloud = MakeCloud(client, policy->catalog.processors, clock);
  Fleet fleet(policy, *cloud, clock);
  // Runs before the fleet is destroyed, which waits for its calls to OCI.
  const absl::Cleanup interrupt_calls = [&] {
    transport->Shutdown();
    clock.Interrupt();
  };

  if (!sources.yaml_file.empty())
    fleet.reconciler().Add(std::make_shared<ConfigReloader>(sources, policy, fleet, clock));
  NodeObserver observer;
  if (kubernetes) {
    const auto keeper = std::make_shared<NodeKeeper>(*kubernetes, 4 * settings.list_interval,
                                                     *transport, *cloud, fleet, clock);
    fleet.reconciler().Add(keeper);
    observer = std::bind_front(&NodeKeeper::Observe, keeper);
  }

  ASSIGN_OR_RETURN(std::unique_ptr<Server> server, StartServer(fleet, *policy, observer, clock));
  LOG(INFO) << "serving " << (settings.tls.cert.empty() ? "plaintext" : "mutual TLS") << " on "
            << settings.address.host << ":" << server->port();

  int received = 0;
  sigwait(&stop_signals, &received);
  const absl::Time deadline = clock.Now() + settings.shutdown_grace;
  LOG(INFO) << "stopping";
  server.reset();
  const bool finished = fleet.AwaitOwedWrites(deadline, clock);
  LOG_IF(WARNING, !finished) << "stopping with writes still owed; the autoscaler will ask again";
  return absl::OkStatus();
}

}  // namespace provider
