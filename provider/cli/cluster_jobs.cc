#include "provider/cli/cluster_jobs.h"

#include "provider/fleet/event_publisher.h"
#include "provider/fleet/lanes.h"
#include "provider/fleet/node_keeper.h"
#include "provider/fleet/node_tracker.h"
#include "provider/fleet/provisioner.h"
#include "provider/fleet/replacer.h"
#include "provider/fleet/stand_in_keeper.h"
#include "provider/fleet/template_learner.h"

namespace provider {

void StartClusterJobs(Session& session, const std::shared_ptr<const SilenceWatch>& autoscaler,
                      const base::Environment& environment) {
  const Settings& settings = session.config->settings;
  Cluster& cluster = *session.cluster;
  Fleet& fleet = session.fleet;
  const base::Clock& clock = session.clock;
  const auto repeat = [&](std::function<absl::Duration()> step) {
    fleet.queue().Add(base::Repeat(clock, std::move(step)), kKubernetesLane);
  };
  // Each waits for the pools, without which every Node would look like someone else's.
  const auto once_synced = [&](absl::Duration interval, const std::function<void()>& step) {
    return [&fleet, interval, step] {
      if (!fleet.synced()) return absl::Milliseconds(100);
      step();
      return interval;
    };
  };
  const auto every = [&](absl::Duration interval, const std::function<void()>& step) {
    repeat(once_synced(interval, step));
  };
  const auto each_loop = [&](const std::function<void()>& step) {
    fleet.queue().Add(base::Repeat(clock, once_synced(absl::InfiniteDuration(), step),
                                   [&fleet] { return fleet.planner().loops(); }),
                      kKubernetesLane);
  };

  repeat([&cluster, &fleet] {
    const absl::Duration pause = cluster.nodes.Step();
    fleet.first_sync().Tried(FirstSync::Extra::kNodes);
    const absl::Status status = cluster.nodes.status();
    const char* effect = absl::IsPermissionDenied(status)
                             ? "allow list and watch on nodes"
                             : "drained nodes wait too, until the API server answers";
    fleet.warnings().Set(
        "nodes",
        status.ok() || absl::IsCancelled(status)
            ? ""
            : absl::StrCat("no Node is waited for, matched by address, patched or learnt from; ",
                           effect));
    return pause;
  });
  repeat([&cluster] { return cluster.pods.Step(); });
  const auto watch_while = [&](std::function<bool()> needed, std::function<absl::Duration()> step) {
    repeat([&fleet, needed = std::move(needed), step = std::move(step)] {
      return needed() ? step() : absl::Seconds(fleet.synced() ? 1 : 0.1);
    });
  };
  watch_while([&fleet] { return !DraGroups(fleet).empty(); },
              [&cluster] { return cluster.slices.Step(); });
  for (const auto& step : cluster.WorkloadSteps()) {
    watch_while(
        [&fleet, requests = settings.provisioning_requests] {
          return requests || !fleet.Ladders().families.empty() ||
                 (fleet.synced() && IsReplacing(fleet));
        },
        step);
  }
  if (settings.provisioning_requests) {
    repeat([&cluster] { return cluster.requests.Step(); });
    every(absl::Milliseconds(250),
          std::bind_front(&Provisioner::Step,
                          std::make_shared<Provisioner>(*session.config, cluster, fleet)));
  }
  each_loop(std::bind_front(&Replacer::Step,
                            std::make_shared<Replacer>(*session.config, cluster, fleet, clock)));
  const auto tracker = std::make_shared<NodeTracker>(
      std::min(absl::Seconds(10), 4 * settings.list_interval), *session.cloud, fleet, clock);
  every(absl::Seconds(2), [&fleet, tracker] {
    if (const auto nodes = fleet.MatchNodes()) tracker->Step(*nodes);
  });
  each_loop(std::bind_front(
      &StandInKeeper::Step,
      std::make_shared<StandInKeeper>(cluster, settings.stand_in_owner, fleet, clock)));

  // A replica that stands by does not know what the leader owes, so it leaves the Nodes alone.
  if (settings.patch_nodes) {
    every(NodeKeeper::kInterval, [&fleet, autoscaler,
                                  keeper = std::make_shared<NodeKeeper>(cluster, clock)] {
      if (const auto nodes = autoscaler->Leads() ? fleet.MatchNodes() : nullptr)
        keeper->Step(nodes, fleet.planner().WithReplacements(std::mem_fn(&Replacements::marks)));
    });
  }
  if (session.store) {
    every(absl::Seconds(1),
          [&fleet, autoscaler,
           learner = std::make_shared<TemplateLearner>(cluster, *session.store, fleet, clock)] {
            if (const auto nodes = autoscaler->Leads() ? fleet.MatchNodes() : nullptr)
              learner->Learn(nodes);
            learner->Synchronise();
          });
  }
  if (settings.records_events()) {
    fleet.queue().Add(
        std::make_shared<EventPublisher>(
            cluster.access, environment, cluster.transport, fleet.events(),
            [autoscaler] { return SilenceWatch::IsInUse(autoscaler->Silence()); }, clock),
        kKubernetesLane);
  }
}

}  // namespace provider
