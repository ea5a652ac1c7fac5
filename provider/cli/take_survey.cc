#include "provider/cli/take_survey.h"

#include <algorithm>
#include <set>

#include "base/mutex.h"
#include "provider/fleet/node_tracker.h"
#include "provider/fleet/provisioner.h"
#include "provider/fleet/replacer.h"
#include "provider/fleet/stand_in_keeper.h"
#include "provider/fleet/template_learner.h"
#include "provider/oci/launches.h"
#include "provider/server/tls_files.h"

namespace provider {
namespace {

constexpr absl::Duration kPatience = absl::Minutes(1);

bool AllTried(const FleetStatus& fleet, const Settings& settings) {
  const auto read = [](const PoolStatus& pool) {
    return pool.events.read_failure || (pool.view && !pool.awaits_instances);
  };
  const auto listed = [&](const DiscoverySpec& spec) {
    return fleet.listings.at({spec.kind, spec.compartment}).has_value();
  };
  const auto planned = [](const FamilyStatus& family) { return family.outcome.has_value(); };
  return std::ranges::all_of(fleet.pools, read) && std::ranges::all_of(fleet.families, planned) &&
         std::ranges::all_of(settings.discovery, listed);
}

void AwaitReads(Session& session) {
  const absl::Time deadline = session.clock.Now() + kPatience;
  while (
      !(AllTried(session.fleet.Status(), session.config->settings) && session.offerings.Update()) &&
      session.clock.Now() < deadline)
    session.clock.SleepFor(absl::Milliseconds(50));
}

// Makes, once per place, the reads that a provider needs only later. The request observer sees how
// each goes.
void TryOtherReads(Session& session, const FleetStatus& fleet) {
  const ocisdk::CallOptions options{session.clock.Now() + kPatience};
  std::set<ListScope> listed;
  std::set<ListScope> addressed;
  // A creation is followed through its work request.
  for (const FamilyStatus& family : fleet.families) {
    if (!family.base.compartment.empty())
      session.client.oke_work_requests.List(family.base.compartment, family.base.id, options)
          .IgnoreError();
  }
  for (const PoolStatus& pool : fleet.pools) {
    if (!pool.view || pool.view->gone || pool.spec.id.empty()) continue;
    const ListScope place{pool.kind, pool.view->compartment};
    const bool oke = place.first == PoolKind::kNodePool;
    if (listed.insert(place).second) {
      session.cloud->List(place.first, place.second, options).IgnoreError();
      (oke ? session.client.oke_work_requests : session.client.core_work_requests)
          .List(place.second, pool.spec.id, options)
          .IgnoreError();
    }
    if (!oke && session.cluster && pool.counts.running > 0 && addressed.insert(place).second) {
      const auto running =
          std::ranges::find(*pool.view->machines, MachineState::kRunning, &MachineView::state);
      if (running == pool.view->machines->end()) continue;
      session.cloud->AddressesOf(place.second, running->id, options).IgnoreError();
    }
  }
}

// Does once, and without writing, what a running provider does with the Nodes. False if they cannot
// be read.
bool ObserveCluster(Session& session) {
  Fleet& fleet = session.fleet;
  session.cluster->nodes.Step();
  const std::shared_ptr<const MatchedNodes> nodes = fleet.MatchNodes();
  if (nodes) NodeTracker({}, *session.cloud, fleet, session.clock).Step(*nodes);
  if (const auto matched = fleet.MatchNodes(); matched && session.store)
    TemplateLearner(*session.cluster, *session.store, fleet, session.clock).Learn(matched);
  if (!DraGroups(fleet).empty()) session.cluster->slices.Step();
  StandInKeeper(*session.cluster, "", fleet, session.clock).Probe();
  if (session.config->settings.provisioning_requests) {
    session.cluster->requests.Step();
    Provisioner(*session.config, *session.cluster, fleet).Probe();
  }
  return nodes != nullptr;
}

absl::StatusOr<ClusterSurvey> SurveyCluster(Session& session) {
  Fleet& fleet = session.fleet;
  const std::shared_ptr<const MatchedNodes> nodes = fleet.MatchNodes();
  if (!nodes) {
    const absl::Status listing = session.cluster->nodes.status();
    return listing.ok() ? absl::DeadlineExceededError("the list of Nodes has gone stale") : listing;
  }
  const std::shared_ptr<const Plan> plan = fleet.planner().Current();
  ClusterSurvey cluster;
  for (const auto& [node, match] : nodes->all) {
    if (match.machine == nullptr || match.group->gone) continue;
    auto& by_pool =
        match.group->IsOutdated(*match.machine) ? cluster.outdated_nodes : cluster.nodes;
    by_pool[match.group->id].push_back(*node);
    if (plan->set_aside.contains(match.machine->id) || plan->held.contains(match.machine->id))
      cluster.not_copied.insert(node->name);
  }
  cluster.machines_without_node = fleet.nodes().MachinesWithoutNode(session.clock.Now());
  return cluster;
}

// The autoscaler's longest back-off.
constexpr absl::Duration kFailureMattersFor = absl::Minutes(30);

std::map<GroupId, LaunchFailure> RecentFailures(Session& session, const FleetStatus& fleet) {
  const ocisdk::CallOptions options{session.clock.Now() + kPatience};
  std::map<GroupId, LaunchFailure> recent;
  for (const PoolStatus& pool : fleet.pools) {
    if (!pool.view || pool.view->gone || pool.spec.id.empty()) continue;
    const auto& requests = pool.kind == PoolKind::kNodePool ? session.client.oke_work_requests
                                                            : session.client.core_work_requests;
    const Launches launches = ReadLaunches(requests, pool.summary, options).value_or(Launches());
    for (const LaunchFailure& failure : launches.failures) {
      if (pool.server_time - failure.time < kFailureMattersFor) recent.emplace(pool.id, failure);
    }
    for (const Slot& slot : pool.view->slots) {
      if (slot.error) recent[pool.id] = {.error = *slot.error, .ongoing = true};
    }
  }
  return recent;
}

std::map<std::string, ocisdk::CompartmentId> SubnetCompartments(Session& session,
                                                                const FleetStatus& fleet) {
  const ocisdk::CallOptions options{session.clock.Now() + kPatience};
  std::set<std::string> subnets;
  for (const PoolStatus& pool : fleet.pools) {
    if (pool.description.ok())
      subnets.insert(pool.description->links.subnets.begin(),
                     pool.description->links.subnets.end());
  }
  std::map<std::string, ocisdk::CompartmentId> compartments;
  for (const std::string& id : subnets) {
    const auto subnet = session.client.network.GetSubnet(ocisdk::SubnetId(id), options);
    if (subnet.ok() && !subnet->compartment.empty()) compartments[id] = subnet->compartment;
  }
  return compartments;
}

// Any service account may ask, so in a pod this needs no --in-cluster.
std::string KubernetesVersion(Session& session, const base::Environment& environment) {
  const absl::StatusOr<KubeAccess> access =
      session.cluster ? session.cluster->access : KubeAccess::InCluster(environment);
  if (!access.ok()) return "";
  return base::ReadJson(access->Get(*session.transport, http::Target("/version")).value_or(""),
                        [](const base::Json& json) { return json["gitVersion"].String(); })
      .value_or("");
}

void Look(const CommandLine& command, const ChooseMembers& choose, Session& session,
          Survey& survey) {
  if (!command.pool.empty()) session.fleet.SetShortList({GroupId(command.pool)});
  AwaitReads(session);
  if (choose) {
    session.fleet.SetShortList(choose(session));
    AwaitReads(session);
  }
  // Without the Nodes, every pool with DRA would seem to be waking.
  if (!session.cluster || ObserveCluster(session)) session.fleet.planner().OnRefresh();
  if (session.cluster) survey.cluster = SurveyCluster(session);
  survey.fleet = session.fleet.Status();
  survey.learnt = *session.fleet.learnt();
  const bool check = command.subcommand == Subcommand::kCheck;
  if (check) {
    survey.security = CheckTlsFiles(command.settings.tls, session.clock.WallNow());
    if (const ExpanderSettings& expander = command.settings.expander; !expander.self_signed)
      survey.security.Update(CheckTlsFiles(expander.tls, session.clock.WallNow()));
    // Without an address, the flags may be only those that concern the pools.
    if (!command.settings.address.host.empty())
      survey.security.Update(ValidateServing(command.settings));
    TryOtherReads(session, survey.fleet);
    if (session.cluster && IsReplacing(session.fleet)) {
      session.cluster->pods.Step();
      for (const auto& step : session.cluster->WorkloadSteps()) step();
      survey.workloads = session.cluster->CurrentWorkloads().status();
    }
    if (!command.settings.autoscaler_version.empty())
      survey.kubernetes_version = KubernetesVersion(session, command.sources.environment);
  }
  if (command.subcommand == Subcommand::kPolicy)
    survey.subnet_compartments = SubnetCompartments(session, survey.fleet);
  if (command.subcommand == Subcommand::kWhy) {
    survey.launch_failures = RecentFailures(session, survey.fleet);
    survey.totals.emplace(Situation{session.fleet.snapshot().Read(), session.fleet.MatchNodes()});
  }
  if (check && session.store)
    survey.store.emplace(session.store->TrySaving()).Update(session.store->Load().status());
}

}  // namespace

Survey TakeSurvey(const CommandLine& command, const std::function<void(Session&)>& more,
                  const ChooseMembers& choose) {
  Survey survey;
  base::Mutex mutex;
  // In a block, so that the session's threads have ended before the survey is returned.
  if (const auto opened = Session::Open(command.settings, command.sources.environment,
                                        [&](const auto& request) {
                                          const base::MutexLock lock(mutex);
                                          survey.requests.push_back(request);
                                        });
      opened.ok()) {
    Session& session = **opened;
    survey.config = session.config;
    survey.start = session.credentials.Get(session.clock.Now() + kPatience).status();
    if (survey.start.ok()) Look(command, choose, session, survey);
    if (survey.start.ok() && more) more(session);
  } else {
    survey.start = opened.status();
  }
  return survey;
}

}  // namespace provider
