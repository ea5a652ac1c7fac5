#include "provider/scheduling/simulation.h"

#include <algorithm>
#include <optional>

#include "provider/model/kube/well_known.h"
#include "provider/scheduling/topology_filter.h"

namespace provider {
namespace {

// OCI attaches 32 block volumes to a machine, and to some shapes only this many.
constexpr int kMostAttachedVolumes = 16;

// Made once, since they are looked up for every pod.
constexpr char kCpu[] = "cpu";
constexpr char kMemory[] = "memory";

bool Moves(const Pod& pod) {
  // A StatefulSet makes the next pod only when this one has gone.
  return !pod.rules->daemon && (!pod.terminating || pod.rules->controller == "StatefulSet");
}

}  // namespace

// All that a node must meet beside having the CPUs and the memory.
class Simulation::Filter {
 public:
  Filter(Simulation& cluster, const Pod& pod) : cluster_(cluster), pod_(pod), rules_(*pod.rules) {}

  bool Allows(NodeIndex index) {
    const Host& host = cluster_.hosts_[index];
    if (!cluster_.IsSelectedBy(rules_.nodes, index) || !rules_.nodes.Tolerates(host.taints) ||
        !HasOtherResources(host) || !HasPorts(host) || !TakesVolumes(host))
      return false;
    if (!topology_) topology_.emplace(cluster_, pod_);
    return topology_->Allows(index);
  }

 private:
  std::vector<const PodRules*> ResidentsOf(const Host& host) const {
    std::vector<const PodRules*> residents = host.daemons;
    for (const PodIndex other : host.pods) residents.push_back(cluster_.pod(other).rules.get());
    return residents;
  }

  bool HasOtherResources(const Host& host) const {
    return std::ranges::all_of(rules_.requests, [&](const auto& request) {
      const auto& [name, amount] = request;
      if (name == kCpu || name == kMemory || amount == Quantity()) return true;
      Quantity free = AmountOf(host.allocatable, name);
      if (amount > free) return false;
      for (const PodRules* other : ResidentsOf(host)) free = free - AmountOf(other->requests, name);
      return amount <= free;
    });
  }

  bool HasPorts(const Host& host) const {
    return rules_.host_ports.empty() ||
           std::ranges::none_of(ResidentsOf(host), [&](const PodRules* other) {
             return std::ranges::find_first_of(other->host_ports, rules_.host_ports,
                                               &HostPort::Conflicts) != other->host_ports.end();
           });
  }

  // Those that are bound to a place are taken to be block volumes.
  int CountAttached(const Pod& pod) const {
    return static_cast<int>(std::ranges::count_if(pod.claims, [&](const std::string& claim) {
      const PersistentVolume* volume = cluster_.VolumeOf(pod, claim);
      return volume != nullptr && !volume->places.empty();
    }));
  }

  bool TakesVolumes(const Host& host) const {
    int attached = CountAttached(pod_);
    if (attached == 0) return true;
    if (!cluster_.MayRunOn(pod_, host.labels, host.taints)) return false;
    for (const PodIndex other : host.pods) attached += CountAttached(cluster_.pod(other));
    return attached <= kMostAttachedVolumes;
  }

  Simulation& cluster_;
  const Pod& pod_;
  const PodRules& rules_;
  std::optional<TopologyFilter> topology_;
};

Simulation::Simulation(const std::vector<const Node*>& nodes, const Workloads& workloads,
                       int lowest_priority)
    : workloads_(workloads), real_hosts_(nodes.size()) {
  std::unordered_map<absl::string_view, NodeIndex, absl::Hash<absl::string_view>> by_name;
  for (const Node* node : nodes) {
    by_name[node->name] = hosts_.size();
    Taints taints;
    for (const Node::Taint& taint : node->taints) taints[{taint.key, taint.effect}] = taint.value;
    AddHost(node->labels, std::move(taints), ParseAmounts(node->allocatable),
            node->ready && !node->cordoned && !node->HasTaint(kDeletionTaint));
  }
  for (const auto& pod : *workloads.pods) {
    const auto host = by_name.find(pod->node);
    if (host == by_name.end() || pod->rules->priority < lowest_priority) continue;
    Assign(AddPending(*pod), host->second);
    rooms_[host->second].movable += Moves(*pod) ? 1 : 0;
  }
  for (NodeIndex host = 0; host < real_hosts_; ++host) {
    by_room_.emplace_back(rooms_[host].Left(0, 0), host);
    per_cpu_ = std::min(per_cpu_, rooms_[host].per_cpu);
    per_memory_ = std::min(per_memory_, rooms_[host].per_memory);
  }
  std::ranges::sort(by_room_, std::greater());
  std::map<absl::string_view, const PersistentVolume*> volumes;
  for (const auto& volume : *workloads.volumes) volumes[volume->name] = volume.get();
  for (const auto& claim : *workloads.claims) {
    if (volumes.contains(claim->volume)) volumes_[claim->key] = volumes.at(claim->volume);
  }
}

Simulation::PodIndex Simulation::AddPending(const Pod& pod) {
  const PodIndex index = pods_.size();
  pods_.push_back(&pod);
  host_of_.push_back(kNowhere);
  by_namespace_[pod.rules->in_namespace].push_back(index);
  if (!pod.rules->anti_affinity.empty()) repelling_[pod.rules.get()].push_back(index);
  return index;
}

void Simulation::AddHost(LabelView labels, Taints taints, Resources allocatable, bool open) {
  const int64_t cpu = AmountOf(allocatable, kCpu).milli();
  const int64_t memory = AmountOf(allocatable, kMemory).units();
  const auto inverse = [](int64_t amount) {
    return 1 / std::max(1.0, static_cast<double>(amount));
  };
  rooms_.push_back(
      {cpu, memory, inverse(cpu), inverse(memory), AmountOf(allocatable, "pods").units(), 0, open});
  hosts_.push_back({labels, std::move(taints), std::move(allocatable)});
}

void Simulation::Take(NodeIndex host, const PodRules& rules, int times) {
  Room& room = rooms_[host];
  // More than any node has, and little enough that no sum overflows.
  constexpr int64_t kEnormous = int64_t{1} << 45;
  room.cpu -= times * std::min(kEnormous, AmountOf(rules.requests, kCpu).milli());
  room.memory -= times * std::min(kEnormous, AmountOf(rules.requests, kMemory).units());
  room.pods -= times;
}

void Simulation::Assign(PodIndex pod, NodeIndex to) {
  if (const NodeIndex from = std::exchange(host_of_[pod], to); from != kNowhere) {
    std::erase(hosts_[from].pods, pod);
    Take(from, *pods_[pod]->rules, -1);
  }
  if (to == kNowhere) return;
  hosts_[to].pods.push_back(pod);
  Take(to, *pods_[pod]->rules, 1);
}

std::vector<Simulation::PodIndex> Simulation::MovablePodsOn(NodeIndex host) const {
  std::vector<PodIndex> pods = hosts_[host].pods;
  std::erase_if(pods, [&](PodIndex one) { return !Moves(*pods_[one]); });
  std::ranges::sort(pods);
  return pods;
}

double Simulation::Utilisation(NodeIndex host) const {
  const Room& room = rooms_[host];
  return 1 - std::min(static_cast<double>(room.cpu) * room.per_cpu,
                      static_cast<double>(room.memory) * room.per_memory);
}

const PersistentVolume* Simulation::VolumeOf(const Pod& pod, const std::string& claim) const {
  const auto found = volumes_.find(pod.rules->in_namespace + "/" + claim);
  return found == volumes_.end() ? nullptr : found->second;
}

std::string Simulation::UnboundClaimOf(const Pod& pod) const {
  for (const std::string& claim : pod.claims) {
    if (VolumeOf(pod, claim) == nullptr) return claim;
  }
  return "";
}

std::vector<const PodRules*> Simulation::DaemonsOn(const NodeTemplate& node) const {
  std::vector<const PodRules*> daemons;
  for (const auto& set : *workloads_.daemon_sets) {
    if (set->pod.nodes.Selects(node.labels) && set->pod.nodes.Tolerates(node.taints))
      daemons.push_back(&set->pod);
  }
  return daemons;
}

Resources Simulation::RoomOn(const NodeTemplate& node) const {
  Resources taken;
  for (const PodRules* daemon : DaemonsOn(node)) {
    AddTo(taken, daemon->requests);
    AddTo(taken, {{"pods", Quantity::Units(1)}});
  }
  Resources room = node.allocatable;
  for (auto& [name, amount] : room) amount = amount - AmountOf(taken, name);
  return room;
}

bool Simulation::MayRunOn(const Pod& pod, LabelView labels, const Taints& taints) const {
  const auto attaches = [&](const std::string& claim) {
    const PersistentVolume* volume = VolumeOf(pod, claim);
    return volume == nullptr || std::ranges::all_of(volume->places, [&](const NodeSelector& place) {
             return Matches(place, labels);
           });
  };
  return pod.rules->nodes.Selects(labels) && pod.rules->nodes.Tolerates(taints) &&
         std::ranges::all_of(pod.claims, attaches);
}

Simulation::NodeIndex Simulation::Add(NodeTemplate node) {
  const NodeIndex index = hosts_.size();
  node.labels["kubernetes.io/hostname"] = "(new " + std::to_string(index) + ")";
  std::vector<const PodRules*> daemons = DaemonsOn(node);
  AddHost(added_labels_.emplace_back(std::move(node.labels)), std::move(node.taints),
          std::move(node.allocatable), true);
  for (const PodRules* daemon : daemons) Take(index, *daemon, 1);
  hosts_.back().daemons = std::move(daemons);
  return index;
}

bool Simulation::Place(PodIndex pod, const std::string& architecture, const DrainOptions& options) {
  const Resources& requests = pods_[pod]->rules->requests;
  const int64_t cpu = AmountOf(requests, kCpu).milli();
  const int64_t memory = AmountOf(requests, kMemory).units();
  Filter filter(*this, *pods_[pod]);
  NodeIndex best = kNowhere;
  double most_left = -std::numeric_limits<double>::infinity();
  // The scheduler prefers the node that has the most left.
  const auto consider = [&](NodeIndex host) {
    const Room& room = rooms_[host];
    if (!room.open || !room.Holds(cpu, memory) || (options.only_onto_empty && room.movable > 0))
      return;
    const double left = room.Left(cpu, memory);
    if (left <= most_left || hosts_[host].drained || !filter.Allows(host) ||
        !(options.any_architecture || ArchitectureIn(hosts_[host].labels) == architecture))
      return;
    best = host;
    most_left = left;
  };
  for (NodeIndex host = rooms_.size(); host-- > real_hosts_;) consider(host);
  constexpr double kRounding = 1e-12;
  const double least_taken =
      static_cast<double>(cpu) * per_cpu_ + static_cast<double>(memory) * per_memory_;
  for (const auto& [at_first, host] : by_room_) {
    if (at_first - least_taken <= most_left + kRounding) break;
    consider(host);
  }
  if (best != kNowhere) Receive(pod, best);
  return best != kNowhere;
}

void Simulation::Receive(PodIndex pod, NodeIndex host) {
  changes_.push_back({pod, kNowhere});
  Assign(pod, host);
  ++hosts_[host].received;
}

Simulation::NodeIndex Simulation::PlaceOnFirst(PodIndex pod, std::span<const NodeIndex> hosts) {
  const Resources& requests = pods_[pod]->rules->requests;
  const int64_t cpu = AmountOf(requests, kCpu).milli();
  const int64_t memory = AmountOf(requests, kMemory).units();
  Filter filter(*this, *pods_[pod]);
  for (const NodeIndex host : hosts) {
    if (!rooms_[host].Holds(cpu, memory) || !filter.Allows(host)) continue;
    Receive(pod, host);
    return host;
  }
  return kNowhere;
}

std::vector<Simulation::PodIndex> Simulation::Drain(NodeIndex host, const DrainOptions& options) {
  if (!std::exchange(hosts_[host].drained, true)) changes_.push_back({kNowhere, host});
  std::vector<PodIndex> pods = MovablePodsOn(host);
  for (const PodIndex one : pods) {
    changes_.push_back({one, host});
    Assign(one, kNowhere);
  }
  const Room room = rooms_[host];
  std::ranges::stable_sort(pods, {}, [&](PodIndex one) {
    const Resources& requests = pods_[one]->rules->requests;
    const double size = static_cast<double>(AmountOf(requests, kCpu).milli()) * room.per_cpu +
                        AmountOf(requests, kMemory).value() * room.per_memory;
    return options.smallest_first ? size : -size;
  });
  const std::string& architecture = ArchitectureIn(hosts_[host].labels);
  std::vector<PodIndex> homeless;
  for (const PodIndex one : pods) {
    const Pod* failed = homeless.empty() ? nullptr : pods_[homeless.back()];
    const bool twin = failed != nullptr && failed->rules.get() == pods_[one]->rules.get() &&
                      failed->labels.get() == pods_[one]->labels.get() && failed->claims.empty();
    if (twin || !Place(one, architecture, options)) homeless.push_back(one);
  }
  // The pods that these want to be near may have been placed since.
  std::erase_if(homeless, [&](PodIndex one) {
    return !pods_[one]->rules->affinity.empty() && Place(one, architecture, options);
  });
  return homeless;
}

void Simulation::Restore(const Checkpoint& checkpoint) {
  for (; changes_.size() > checkpoint.changes; changes_.pop_back()) {
    const auto [pod, from] = changes_.back();
    if (pod == kNowhere) {
      hosts_[from].drained = false;
      continue;
    }
    if (from == kNowhere) --hosts_[host_of_[pod]].received;
    Assign(pod, from);
  }
  while (hosts_.size() > checkpoint.hosts) hosts_.pop_back();
  rooms_.resize(checkpoint.hosts);
  added_labels_.resize(checkpoint.hosts - real_hosts_);
  for (auto& [key, domains] : domains_)
    domains.of_hosts.resize(std::min(domains.of_hosts.size(), checkpoint.hosts));
}

const std::vector<Simulation::PodIndex>& Simulation::PodsSelectedBy(const PodSelector& selector) {
  const auto [entry, is_new] = selected_.try_emplace(selector);
  if (!is_new) return entry->second;
  for (const auto& [name, pods] : by_namespace_) {
    if (!selector.namespaces.empty() && std::ranges::count(selector.namespaces, name) == 0)
      continue;
    // Replicas follow each other, and share their labels.
    const Labels* last = nullptr;
    bool selected = false;
    for (const PodIndex one : pods) {
      if (const Labels* labels = pods_[one]->labels.get(); std::exchange(last, labels) != labels)
        selected = Matches(selector.labels, *labels);
      if (selected) entry->second.push_back(one);
    }
  }
  return entry->second;
}

const std::vector<size_t>& Simulation::DomainsOf(const std::string& key) {
  auto& [numbers, of_hosts] = domains_[key];
  while (of_hosts.size() < hosts_.size()) {
    const std::string* value = hosts_[of_hosts.size()].labels.Find(key);
    of_hosts.push_back(
        value == nullptr ? 0 : numbers.try_emplace(*value, numbers.size() + 1).first->second);
  }
  return of_hosts;
}

bool Simulation::IsSelectedBy(const NodeRules& rules, NodeIndex host) {
  if (rules.selector.empty() && !rules.affinity) return true;
  if (host >= real_hosts_) return rules.Selects(hosts_[host].labels);
  const std::vector<bool>*& known = selects_by_address_[&rules];
  if (known == nullptr) {
    std::vector<bool>& selects = selects_[{rules.selector, rules.affinity}];
    while (selects.size() < real_hosts_)
      selects.push_back(rules.Selects(hosts_[selects.size()].labels));
    known = &selects;
  }
  return (*known)[host];
}

}  // namespace provider
