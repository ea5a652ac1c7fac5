#include "provider/sizing/growths.h"

#include "provider/model/kube/well_known.h"
#include "provider/plan/architecture.h"
#include "provider/replacement/search/cluster_totals.h"
#include "provider/scheduling/simulation.h"
#include "provider/sizing/packing.h"

namespace provider {
namespace {

using NodeIndex = Simulation::NodeIndex;
using PodIndex = Simulation::PodIndex;

// The rest are planned for once these have their nodes.
constexpr size_t kMostPods = 5000;
constexpr size_t kMostBatches = 500;

bool DependsOnOtherPods(const Pod& pod) {
  const PodRules& rules = *pod.rules;
  return !rules.spreads.empty() || !rules.affinity.empty() || !rules.anti_affinity.empty();
}

// What a line can sell now, with the room that the DaemonSets leave.
struct Shelf {
  const MenuLine* line;
  Labels asked_for_by;
  std::vector<const MenuSize*> sizes;
  std::vector<BinSize> bins;
  // Each stands for as many machines as its pods need, which may all share one.
  std::vector<NodeIndex> batches;
};

class FamilyPlanner {
 public:
  FamilyPlanner(const std::string& family, const SearchInputs& inputs, Simulation& simulation,
                const std::vector<NodeIndex>& hosts)
      : inputs_(inputs), simulation_(simulation), hosts_(hosts) {
    for (const MenuLine& line : inputs.menu) {
      if (line.sample->family == family) shelves_.push_back(ShelfOf(line));
    }
  }

  void Place(PodIndex pod) {
    if (simulation_.PlaceOnFirst(pod, hosts_) != Simulation::kNowhere) return;
    for (Shelf& shelf : shelves_) {
      if (Suits(shelf, simulation_.pod(pod)) && PlaceOn(shelf, pod)) return;
    }
  }

  // The cheapest kind of capacity comes first, or its pods would fill the dearer nodes. Then come
  // the large nodes, since the scheduler fills the first that is Ready with whatever is pending.
  void AppendTo(std::vector<PlannedGrowth>& growths) const {
    std::map<const MenuSize*, std::pair<double, int>> wanted;
    for (const Shelf& shelf : shelves_) {
      for (const NodeIndex batch : shelf.batches) {
        std::vector<Bulk> pods;
        for (const PodIndex pod : simulation_.hosts()[batch].pods)
          pods.push_back(Bulk::OfPod(simulation_.pod(pod).rules->requests));
        for (const Bins& bins : Pack(pods, shelf.bins)) {
          auto& [rate, count] = wanted[shelf.sizes[bins.size]];
          rate = shelf.line->rate;
          count += bins.count;
        }
      }
    }
    std::vector<std::pair<const MenuSize*, std::pair<double, int>>> sorted(wanted.begin(),
                                                                           wanted.end());
    std::ranges::sort(sorted, {}, [](const auto& one) {
      return std::tuple(one.second.first, -one.first->usage.hourly_price, one.first->id);
    });
    for (const auto& [size, amount] : sorted) {
      const GroupView* member = inputs_.situation.Group(size->id);
      growths.push_back({size->id, shelves_.front().line->sample->family,
                         amount.second + (member != nullptr ? member->target : 0)});
    }
  }

 private:
  Shelf ShelfOf(const MenuLine& line) const {
    Shelf shelf{&line, AskedForBy(*line.sample, inputs_.situation.fleet)};
    const Bulk daemons =
        Bulk::Of(line.node().allocatable) - Bulk::Of(simulation_.RoomOn(line.node()));
    for (const MenuSize& size : *line.sizes) {
      const GroupView* member =
          inputs_.templates.contains(size.id) ? inputs_.situation.Group(size.id) : nullptr;
      if (!line.Sells(size) || (member != nullptr && member->limits.paused) ||
          !totals_.Exceeded(inputs_.autoscaler, *size.node, 1).empty())
        continue;
      shelf.sizes.push_back(&size);
      // A member that is a group may have been corrected by its Nodes since the menu was made.
      const auto known = inputs_.templates.find(size.id);
      const Bulk bulk =
          known != inputs_.templates.end() ? Bulk::Of(known->second.allocatable) : size.bulk;
      shelf.bins.push_back(
          {bulk - daemons, size.usage.hourly_price + line.offering.boot_volume_price});
    }
    return shelf;
  }

  bool Suits(const Shelf& shelf, const Pod& pod) const {
    const Bulk bulk = Bulk::OfPod(pod.rules->requests);
    const NodeTemplate& node = shelf.line->node();
    return std::ranges::any_of(shelf.bins,
                               [&](const BinSize& bin) { return bin.room.Holds(bulk); }) &&
           simulation_.MayRunOn(pod, node.labels, node.taints) &&
           Asks(pod.rules->nodes.Selected(), shelf.asked_for_by);
  }

  bool PlaceOn(Shelf& shelf, PodIndex pod) {
    if (simulation_.PlaceOnFirst(pod, shelf.batches) != Simulation::kNowhere) return true;
    if (batches_ == kMostBatches) return false;
    NodeTemplate boundless = shelf.line->TemplateOf(*shelf.sizes.back());
    for (const char* name : {"cpu", "memory", "pods"})
      boundless.allocatable[name] = Quantity::Units(int64_t{1} << 50);
    const Simulation::Checkpoint before = simulation_.Save();
    const NodeIndex batch = simulation_.Add(std::move(boundless));
    if (simulation_.PlaceOnFirst(pod, {&batch, 1}) == Simulation::kNowhere) {
      simulation_.Restore(before);
      return false;
    }
    shelf.batches.push_back(batch);
    ++batches_;
    return true;
  }

  const SearchInputs& inputs_;
  Simulation& simulation_;
  const std::vector<NodeIndex>& hosts_;
  const ClusterTotals totals_{inputs_.situation};
  std::vector<Shelf> shelves_;
  size_t batches_ = 0;
};

// The Nodes that take pods, and then those that are on their way, in the order in which they are
// bought.
std::vector<NodeIndex> HostsOf(const SearchInputs& inputs, Simulation& simulation) {
  std::vector<NodeIndex> hosts;
  for (NodeIndex host = 0; host < simulation.hosts().size(); ++host) {
    if (simulation.IsOpen(host)) hosts.push_back(host);
  }
  const Situation& situation = inputs.situation;
  std::vector<const NodeTemplate*> coming;
  for (const auto& group : situation.fleet.groups) {
    if (group->gone || !inputs.templates.contains(group->id)) continue;
    const auto is_coming = [&](const MachineView& machine) {
      const Node* node = situation.NodeOf(machine.id);
      return machine.stays() && !machine.error &&
             (node == nullptr || (!node->ready && situation.arriving.contains(machine.id)));
    };
    const auto count =
        std::ranges::count_if(*group->machines, is_coming) +
        std::ranges::count_if(group->slots, [](const Slot& slot) { return !slot.error; });
    coming.insert(coming.end(), static_cast<size_t>(count), &inputs.templates.at(group->id));
  }
  std::ranges::stable_sort(coming, std::greater(), [](const NodeTemplate* node) {
    return std::pair(node->taints.size(), Bulk::Of(node->allocatable));
  });
  for (const NodeTemplate* node : coming) hosts.push_back(simulation.Add(*node));
  return hosts;
}

}  // namespace

Objects<Pod> UnschedulablePods(const Objects<Pod>& pods, int lowest_priority) {
  Objects<Pod> pending;
  for (const auto& pod : pods) {
    if (pod->unschedulable && !pod->terminating && !pod->rules->daemon &&
        pod->rules->priority >= lowest_priority && pod->rules->unchecked.empty() &&
        pod->rules->provisioning_request.empty())
      pending.push_back(pod);
  }
  return pending;
}

std::vector<PlannedGrowth> PlanGrowths(const Objects<Pod>& pending, const SearchInputs& inputs) {
  std::set<std::string> families;
  Objects<Pod> served;
  for (const auto& pod : pending) {
    bool any = false;
    for (const MenuLine& line : inputs.menu) {
      const std::string& family = line.sample->family;
      if ((any && families.contains(family)) ||
          line.sample->MaxSize(inputs.situation.fleet.families) == 0 ||
          !pod->rules->nodes.Selects(line.node().labels) ||
          !pod->rules->nodes.Tolerates(line.node().taints))
        continue;
      any = true;
      families.insert(family);
    }
    if (any) served.push_back(pod);
    if (served.size() == kMostPods) break;
  }
  if (served.empty()) return {};

  Simulation simulation(inputs.situation.nodes->Nodes(), inputs.workloads,
                        inputs.autoscaler.lowest_priority);
  // Those go last, as they do when the scheduler has to wait for a node in each zone.
  std::ranges::stable_partition(served, [](const auto& pod) { return !DependsOnOtherPods(*pod); });
  std::vector<PodIndex> pods;
  for (const auto& pod : served) pods.push_back(simulation.AddPending(*pod));
  const std::vector<NodeIndex> hosts = HostsOf(inputs, simulation);
  std::vector<PlannedGrowth> growths;
  for (const std::string& family : families) {
    const Simulation::Checkpoint before = simulation.Save();
    FamilyPlanner planner(family, inputs, simulation, hosts);
    for (const PodIndex pod : pods) planner.Place(pod);
    planner.AppendTo(growths);
    simulation.Restore(before);
  }
  return growths;
}

}  // namespace provider
