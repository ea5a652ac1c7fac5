#include "provider/provisioning/room.h"

#include "provider/model/bulk.h"
#include "provider/scheduling/simulation.h"

namespace provider {
namespace {

using Hosts = std::vector<Simulation::NodeIndex>;
using Job = std::vector<Simulation::PodIndex>;

// The newest first, since those were bought for the requests.
Hosts ReadyHosts(const Situation& situation, const Simulation& simulation) {
  const std::vector<MatchedNode>& nodes = situation.nodes->all;
  Hosts hosts;
  for (Simulation::NodeIndex host = 0; host < nodes.size(); ++host) {
    const MachineView* machine = nodes[host].match.machine;
    if (simulation.IsOpen(host) &&
        (machine == nullptr || (machine->stays() && !situation.arriving.contains(machine->id))))
      hosts.push_back(host);
  }
  std::ranges::stable_sort(hosts, std::greater(),
                           [&](Simulation::NodeIndex host) { return nodes[host].node->created; });
  return hosts;
}

Hosts AddComingHosts(const SearchInputs& inputs, Simulation& simulation) {
  const Situation& situation = inputs.situation;
  const auto is_coming = [&](const MachineView& machine) {
    return machine.stays() && !machine.error && situation.arriving.contains(machine.id);
  };
  Hosts hosts;
  for (const auto& group : situation.fleet.groups) {
    if (group->gone || !inputs.templates.contains(group->id)) continue;
    for (auto count =
             std::ranges::count_if(*group->machines, is_coming) +
             std::ranges::count_if(group->slots, [](const Slot& slot) { return !slot.error; });
         count > 0; --count)
      hosts.push_back(simulation.Add(inputs.templates.at(group->id)));
  }
  return hosts;
}

// All of them, or none.
bool PlaceAll(const Job& job, const Hosts& hosts, Simulation& simulation) {
  const Simulation::Checkpoint before = simulation.Save();
  const bool placed = std::ranges::all_of(job, [&](Simulation::PodIndex pod) {
    return simulation.PlaceOnFirst(pod, hosts) != Simulation::kNowhere;
  });
  if (!placed) simulation.Restore(before);
  return placed;
}

// A job's first pod may tie the rest to its compute cluster or zone, so each of those is tried
// alone.
bool PlaceJob(const Job& job, const Hosts& hosts, Simulation& simulation) {
  std::set<std::string> keys;
  for (const Simulation::PodIndex pod : job) {
    for (const AffinityTerm& term : simulation.pod(pod).rules->affinity)
      keys.insert(term.topology_key);
  }
  for (const std::string& key : keys) {
    std::map<size_t, Hosts> by_domain;
    for (const Simulation::NodeIndex host : hosts)
      by_domain[simulation.DomainsOf(key)[host]].push_back(host);
    for (const auto& [domain, own] : by_domain) {
      if (PlaceAll(job, own, simulation)) return true;
    }
  }
  return PlaceAll(job, hosts, simulation);
}

}  // namespace

std::vector<NodesFor> FindRoom(const std::vector<Objects<Pod>>& jobs, const SearchInputs& inputs) {
  if (jobs.empty()) return {};
  Simulation simulation(inputs.situation.nodes->Nodes(), inputs.workloads,
                        inputs.autoscaler.lowest_priority);
  std::vector<Job> added;
  for (Objects<Pod> pods : jobs) {
    // The largest first, and those with devices before all.
    std::ranges::stable_sort(pods, std::greater(), [](const auto& pod) {
      return std::pair(pod->rules->requests.size(), Bulk::Of(pod->rules->requests));
    });
    Job& job = added.emplace_back();
    for (const auto& pod : pods) job.push_back(simulation.AddPending(*pod));
  }
  const Hosts ready = ReadyHosts(inputs.situation, simulation);
  Hosts all = AddComingHosts(inputs, simulation);
  all.insert(all.end(), ready.begin(), ready.end());
  std::vector<NodesFor> found;
  found.reserve(added.size());
  for (const Job& job : added) {
    found.push_back(PlaceJob(job, ready, simulation) ? NodesFor::kHere
                    : PlaceJob(job, all, simulation) ? NodesFor::kComing
                                                     : NodesFor::kLacking);
  }
  return found;
}

}  // namespace provider
