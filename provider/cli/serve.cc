#include "provider/cli/serve.h"

#include <glog/logging.h>

#include <csignal>

#include "provider/cli/cluster_jobs.h"
#include "provider/cli/config_reloader.h"
#include "provider/cli/secret_keeper.h"
#include "provider/cli/session.h"
#include "provider/fleet/lanes.h"
#include "provider/fleet/pool_pruner.h"
#include "provider/fleet/short_lister.h"
#include "provider/fleet/silence_watch.h"
#include "provider/monitoring/logging.h"
#include "provider/monitoring/pages.h"
#include "provider/server/expander_server.h"
#include "provider/server/listener.h"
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

CallObservers WatchCalls(const std::shared_ptr<SilenceWatch>& watch, Metrics& metrics) {
  return [watch, &metrics](const std::string& method) {
    return [watch, begins_loop = method == "Refresh", record = metrics.RecorderFor(method)](
               absl::StatusCode code, absl::Duration time) {
      if (begins_loop) watch->OnLoop();
      watch->Heard();
      record(code, time);
    };
  };
}

ProcessStatus StatusOf(Session& session, const ConfigReloader& reloader, const SilenceWatch& watch,
                       const std::optional<Expander>& expander) {
  ProcessStatus status{PROVIDER_VERSION, session.fleet.synced(), session.fleet.Status(),
                       reloader.status()};
  if (session.cluster) status.cluster = session.cluster->State();
  if (expander) status.expander = expander->Status();
  status.started = session.clock.WallNow() - watch.Uptime();
  status.silence = watch.Silence();
  status.history = session.fleet.events().History();
  // Without any key, it is as if one had expired long ago.
  status.credential_expiry = std::max(absl::UnixEpoch(), session.credentials.Expiry());
  const Settings& settings = session.config->settings;
  const auto add = [&](const char* role, const std::string& file, const auto& expiry_of) {
    if (!file.empty())
      status.certificate_expiry[role] = expiry_of(file).value_or(absl::UnixEpoch());
  };
  add("server", settings.tls.cert, CertificateExpiry);
  add("client-ca", settings.tls.ca, BundleExpiry);
  add("expander", settings.expander.tls.cert, CertificateExpiry);
  return status;
}

Probes ProbesOf(Session& session, const ConfigReloader& reloader, const SilenceWatch& watch,
                const Server& server, const std::optional<Expander>& expander) {
  return {.status = [&] { return StatusOf(session, reloader, watch, expander); },
          .ready = [&] { return session.fleet.synced(); },
          .stalled_for =
              [&] {
                return session.clock.Now() -
                       std::min(session.fleet.queue().progress(), server.busy_since());
              }};
}

absl::Status KeepSecrets(Session& session) {
  const Settings& settings = session.config->settings;
  return KeepTlsSecrets(*session.cluster, *settings.tls_secrets, settings.tls,
                        session.clock.WallNow());
}

void StartRenewingSecrets(Session& session) {
  const auto renew = [&session] {
    const absl::Status kept = KeepSecrets(session);
    session.fleet.warnings().Set(
        "secrets",
        kept.ok() ? "" : absl::StrCat("the certificates are not renewed: ", kept.message()));
    return kept.ok() ? absl::Hours(1) : absl::Minutes(1);
  };
  session.fleet.queue().Add(base::Repeat(session.clock, renew), kKubernetesLane);
}

void StartFamilyJobs(Session& session, const std::shared_ptr<const SilenceWatch>& autoscaler) {
  Fleet& fleet = session.fleet;
  const base::Clock& clock = session.clock;
  const Cluster* cluster = session.cluster.get();
  fleet.queue().Add(base::Repeat(
      clock,
      std::bind_front(&ShortLister::Step, std::make_shared<ShortLister>(cluster, fleet, clock)),
      [&fleet, cluster] {
        return fleet.planner().loops() + (cluster != nullptr ? cluster->pods.changes() : 0);
      }));
  fleet.queue().Add(base::Repeat(clock,
                                 [autoscaler, pruner = std::make_shared<PoolPruner>(session.client,
                                                                                    fleet, clock)] {
                                   pruner->Step(autoscaler->Leads());
                                   return absl::Seconds(2);
                                 }),
                    kOkeLane);
}

}  // namespace

absl::Status Serve(const SettingsSources& sources, const Settings& settings) {
  const sigset_t stop_signals = BlockStopSignals();
  StartLogging(settings.verbosity, settings.log_format);

  Metrics metrics;
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session,
                   Session::Open(settings, sources.environment,
                                 std::bind_front(&Metrics::CountRequest, &metrics)));
  Fleet& fleet = session->fleet;
  const auto reloader = std::make_shared<ConfigReloader>(sources, session->config, fleet,
                                                         session->families, session->clock);
  if (!sources.yaml_file.empty()) fleet.queue().Add(reloader);
  const auto watch = std::make_shared<SilenceWatch>(settings.autoscaler_timeout, session->clock,
                                                    [&fleet] { fleet.WithdrawRemovals(); });
  fleet.queue().Add(watch);
  fleet.queue().Add(base::Repeat(session->clock, [&fleet, &offerings = session->offerings] {
    const bool pools_read = fleet.first_sync().pools_read();
    const bool tried = offerings.Update();
    if (pools_read && tried) fleet.first_sync().Tried(FirstSync::Extra::kLimits);
    return pools_read && tried ? absl::Seconds(1) : absl::Milliseconds(100);
  }));
  StartFamilyJobs(*session, watch);
  if (session->cluster) StartClusterJobs(*session, watch, sources.environment);

  if (settings.tls_secrets) {
    const absl::Status kept = KeepSecrets(*session);
    // The files of the pod's last container outlast an outage of the API server.
    if (!kept.ok() && !CheckTlsFiles(settings.tls, session->clock.WallNow()).ok()) return kept;
  }
  std::optional<Expander> expander;
  if (settings.expander.address) expander.emplace(fleet.planner(), session->clock);
  ASSIGN_OR_RETURN(
      const std::unique_ptr<Server> server,
      StartServer(
          settings,
          MakeService(fleet, *session->config, session->clock, expander ? &*expander : nullptr),
          WatchCalls(watch, metrics), [&fleet] { return fleet.synced(); }, session->clock));
  std::unique_ptr<ExpanderServer> expander_server;
  if (expander) {
    ASSIGN_OR_RETURN(expander_server,
                     base::WithContext(ExpanderServer::Start(settings.expander, *expander,
                                                             session->config->catalog.prices.pods,
                                                             session->clock.WallNow()),
                                       "the expander"));
    LOG(INFO) << "the expander listens at " << settings.expander.address->host << ":"
              << expander_server->port();
  }
  // Not sooner: a server that checked its files during a renewal would find a key of another pair.
  if (settings.tls_secrets) StartRenewingSecrets(*session);
  // Last, so that a probe that passes means that gRPC is served.
  std::unique_ptr<HttpServer> monitoring;
  if (settings.metrics_address) {
    ASSIGN_OR_RETURN(
        monitoring, HttpServer::Start(*settings.metrics_address,
                                      MonitoringPages(metrics, ProbesOf(*session, *reloader, *watch,
                                                                        *server, expander))));
  }
  LOG(INFO) << "serving " << (settings.tls.cert.empty() ? "plaintext" : "mutual TLS") << " on "
            << TextOf({settings.address.host, server->port()});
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
