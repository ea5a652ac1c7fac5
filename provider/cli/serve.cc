#include "provider/cli/serve.h"

#include <glog/logging.h>

#include <csignal>

#include "provider/cli/config_reloader.h"
#include "provider/cli/session.h"
#include "provider/groups/silence_watch.h"
#include "provider/monitoring/logging.h"
#include "provider/monitoring/pages.h"
#include "provider/nodes/node_keeper.h"
#include "provider/server/server.h"
#include "provider/server/service.h"
#include "provider/server/tls_files.h"

namespace provider {
namespace {

// Before any thread starts, so that all inherit the mask and only sigwait sees the signals.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

NodeObserver KeepNodes(Session& session) {
  if (!session.kubernetes) return {};
  const auto keeper = std::make_shared<NodeKeeper>(
      *session.kubernetes, 4 * session.policy->settings.list_interval, *session.transport,
      *session.cloud, *session.fleet, session.clock);
  session.fleet->reconciler().Add(keeper);
  return std::bind_front(&NodeKeeper::Observe, keeper);
}

CallObservers WatchCalls(Session& session, Metrics& metrics) {
  const auto watch =
      std::make_shared<SilenceWatch>(session.policy->settings.autoscaler_timeout, session.clock,
                                     [&fleet = *session.fleet] { fleet.ForgetUnsentRemovals(); });
  session.fleet->reconciler().Add(watch);
  return [watch, &metrics](const std::string& method) {
    return
        [watch, record = metrics.RecorderFor(method)](absl::StatusCode code, absl::Duration time) {
          watch->Heard();
          record(code, time);
        };
  };
}

ProcessStatus StatusOf(const Session& session, const ConfigReloader& reloader) {
  ProcessStatus status{PROVIDER_VERSION, session.fleet->synced(), session.fleet->Status(),
                       reloader.status()};
  // Without any key, it is as if one had expired long ago.
  status.credential_expiry = std::max(absl::UnixEpoch(), session.credentials->Expiry());
  const TlsFiles& tls = session.policy->settings.tls;
  if (tls.cert.empty()) return status;
  status.certificate_expiry = {{"server", CertificateExpiry(tls.cert).value_or(absl::UnixEpoch())},
                               {"client-ca", BundleExpiry(tls.ca).value_or(absl::UnixEpoch())}};
  return status;
}

Probes ProbesOf(Session& session, const ConfigReloader& reloader, const Server& server) {
  return {.status = [&] { return StatusOf(session, reloader); },
          .ready = [&] { return session.fleet->synced(); },
          .stalled_for =
              [&] {
                return session.clock.Now() -
                       std::min(session.fleet->reconciler().progress(), server.busy_since());
              }};
}

}  // namespace

absl::Status Serve(const SettingsSources& sources, const Settings& settings) {
  const sigset_t stop_signals = BlockStopSignals();
  StartLogging(settings.verbosity);

  Metrics metrics;
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session,
                   Session::Open(settings, sources.environment,
                                 std::bind_front(&Metrics::CountRequest, &metrics)));
  Fleet& fleet = *session->fleet;
  const auto reloader =
      std::make_shared<ConfigReloader>(sources, session->policy, fleet, session->clock);
  if (!sources.yaml_file.empty()) fleet.reconciler().Add(reloader);

  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server,
                   StartServer(settings, MakeService(fleet, *session->policy, KeepNodes(*session)),
                               WatchCalls(*session, metrics), session->clock));
  // Second, so that a probe that passes means that gRPC is served.
  std::unique_ptr<HttpServer> monitoring;
  if (settings.metrics_address) {
    ASSIGN_OR_RETURN(
        monitoring,
        HttpServer::Start(*settings.metrics_address,
                          MonitoringPages(metrics, ProbesOf(*session, *reloader, *server))));
  }
  LOG(INFO) << "serving " << (settings.tls.cert.empty() ? "plaintext" : "mutual TLS") << " on "
            << settings.address.host << ":" << server->port();
  if (monitoring) {
    LOG(INFO) << "metrics, probes and status are at " << settings.metrics_address->host << ":"
              << monitoring->port();
  }

  int received = 0;
  sigwait(&stop_signals, &received);
  const absl::Time deadline = session->clock.Now() + settings.shutdown_grace;
  LOG(INFO) << "stopping";
  server->Stop();
  const bool finished = fleet.AwaitOwedWrites(deadline, session->clock);
  LOG_IF(WARNING, !finished) << "stopping with writes still owed; the autoscaler will ask again";
  return absl::OkStatus();
}

}  // namespace provider
