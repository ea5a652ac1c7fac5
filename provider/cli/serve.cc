#include "provider/cli/serve.h"

#include <glog/logging.h>

#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "ocisdk/auth/api_key.h"
#include "provider/server/server.h"

namespace provider {
namespace {

struct Account {
  std::unique_ptr<ocisdk::Credentials> credentials;
  ocisdk::Region region;
};

absl::StatusOr<Account> LoadAccount(const ocisdk::Environment& environment) {
  const std::string name = environment.Get("OCI_CLI_PROFILE");
  ASSIGN_OR_RETURN(
      const ocisdk::Profile profile,
      ocisdk::LoadProfile(ocisdk::DefaultConfigPath(environment), name.empty() ? "DEFAULT" : name));
  Account account;
  ASSIGN_OR_RETURN(account.credentials, ocisdk::MakeApiKeyCredentials(profile, environment));
  std::string region = environment.Get("OCI_REGION");
  if (region.empty()) {
    ASSIGN_OR_RETURN(region, profile.Require("region"));
  }
  account.region = ocisdk::FindRegion(region);
  return account;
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
  rate.burst += 4.0 * static_cast<double>(settings.pools.size());
  return rate;
}

}  // namespace

absl::Status Serve(const Settings& settings, const ocisdk::Environment& environment) {
  const sigset_t stop_signals = BlockStopSignals();
  FLAGS_logtostderr = true;
  FLAGS_v = settings.verbosity;
  google::InitGoogleLogging("oci-autoscaler-provider");

  ASSIGN_OR_RETURN(const Account account,
                   ocisdk::WithContext(LoadAccount(environment), "OCI credentials"));
  ASSIGN_OR_RETURN(ocisdk::Endpoints endpoints, ocisdk::EndpointsOf(account.region));
  if (settings.endpoint) endpoints = {*settings.endpoint, *settings.endpoint};
  ASSIGN_OR_RETURN(Catalog catalog, LoadCatalog(settings.catalog_file));
  const auto policy =
      std::make_shared<const Policy>(Policy{settings, std::move(catalog), account.region.name});

  ocisdk::SystemClock clock;
  const auto transport =
      ocisdk::MakeTransport({.ca_file = environment.Get("OCI_DEFAULT_CERTS_PATH")});
  ocisdk::RateLimiter limiter(RateFor(settings));
  ocisdk::Connection connection(*transport, *account.credentials, limiter, clock);
  const ocisdk::Client client(connection, endpoints);
  const std::unique_ptr<Cloud> cloud = MakeCloud(client, policy->catalog.processors, clock);
  Fleet fleet(policy, *cloud, clock);
  // Runs before the fleet is destroyed, which waits for its calls to OCI.
  const absl::Cleanup interrupt_calls = [&] {
    transport->Shutdown();
    clock.Interrupt();
  };

  ASSIGN_OR_RETURN(std::unique_ptr<Server> server, StartServer(fleet, *policy, clock));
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
