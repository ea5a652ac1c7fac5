#include "provider/cli/inspect.h"

#include <algorithm>
#include <set>

#include "provider/cli/session.h"
#include "provider/inspect/check.h"
#include "provider/inspect/groups_report.h"
#include "provider/inspect/template_report.h"
#include "provider/monitoring/logging.h"
#include "provider/server/tls_files.h"

namespace provider {
namespace {

constexpr absl::Duration kPatience = absl::Minutes(1);

bool AllTried(const FleetStatus& fleet, const Settings& settings) {
  const auto read = [](const PoolStatus& pool) { return pool.view || pool.read_trouble; };
  const auto listed = [&](const DiscoverySpec& spec) {
    return fleet.listings.at({spec.kind, spec.compartment}).has_value();
  };
  return std::ranges::all_of(fleet.pools, read) && std::ranges::all_of(settings.discovery, listed);
}

FleetStatus AwaitReads(Session& session) {
  const absl::Time deadline = session.clock.Now() + kPatience;
  while (!AllTried(session.fleet->Status(), session.policy->settings) &&
         session.clock.Now() < deadline) {
    session.clock.SleepFor(absl::Milliseconds(50));
  }
  return session.fleet->Status();
}

// Makes, once per place, the reads that a provider needs only later. The request observer sees how
// each goes.
void TryOtherReads(Session& session, const FleetStatus& fleet) {
  const ocisdk::CallOptions options{session.clock.Now() + kPatience};
  std::set<Place> listed;
  std::set<Place> addressed;
  for (const PoolStatus& pool : fleet.pools) {
    if (!pool.view || pool.view->gone) continue;
    const Place place{*KindOf(pool.spec.id), pool.view->compartment};
    const bool oke = place.first == PoolKind::kNodePool;
    if (listed.insert(place).second) {
      session.cloud->List(place.first, place.second, options).IgnoreError();
      (oke ? session.client->oke_work_requests : session.client->core_work_requests)
          .List(place.second, pool.spec.id, options)
          .IgnoreError();
    }
    if (!oke && session.kubernetes && pool.tally.running > 0 && addressed.insert(place).second) {
      const auto running = std::ranges::find(pool.view->instances, InstanceView::State::kRunning,
                                             &InstanceView::state);
      if (running == pool.view->instances.end()) continue;
      session.cloud->AddressesOf(place.second, InstanceId(running->id), options).IgnoreError();
    }
  }
}

absl::StatusOr<ClusterSurvey> SurveyCluster(Session& session) {
  ASSIGN_OR_RETURN(std::vector<KubeNode> nodes, session.kubernetes->ListNodes(*session.transport));
  ClusterSurvey cluster;
  for (KubeNode& node : nodes) {
    if (const auto group = session.fleet->GroupForNode(node.Ref()))
      cluster.nodes[group->id].push_back(std::move(node));
  }
  cluster.machines_without_node = session.fleet->snapshot().MachinesWithoutNode();
  return cluster;
}

void TakeSurvey(const CommandLine& command, Survey& survey) {
  std::mutex mutex;
  const auto opened =
      Session::Open(command.settings, command.sources.environment, [&](const auto& request) {
        const std::lock_guard lock(mutex);
        survey.requests.push_back(request);
      });
  survey.start = opened.status();
  if (!opened.ok()) return;
  Session& session = **opened;
  survey.policy = session.policy;
  survey.start = session.credentials->Get(session.clock.Now() + kPatience).status();
  if (!survey.start.ok()) return;

  survey.fleet = AwaitReads(session);
  const bool check = command.subcommand == Subcommand::kCheck;
  if (check) {
    survey.security = CheckTlsFiles(command.settings.tls, session.clock.WallNow());
    // Without an address, the flags may be only those that concern the pools.
    if (!command.settings.address.host.empty())
      survey.security.Update(ValidateServing(command.settings));
    TryOtherReads(session, survey.fleet);
  }
  if (session.kubernetes && (check || command.explain)) survey.cluster = SurveyCluster(session);
}

}  // namespace

absl::StatusOr<Report> Inspect(const CommandLine& command) {
  SilenceLogging();
  Survey survey;
  TakeSurvey(command, survey);
  if (command.subcommand == Subcommand::kCheck) return CheckReport(survey);
  RETURN_IF_ERROR(survey.start);
  if (command.subcommand == Subcommand::kGroups) return GroupsReport(survey);
  return TemplateReport(survey, command.pool, command.explain);
}

}  // namespace provider
