// A copy of the cluster in which nodes can be added and drained, with pods placed as the scheduler
// would place them. It borrows the Nodes and the workloads. Not thread-safe.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "provider/model/workloads.h"

namespace provider {

class Simulation {
 public:
  // Places in the lists of the nodes and of the pods.
  using NodeIndex = size_t;
  using PodIndex = size_t;
  static constexpr NodeIndex kNowhere = -1;

  struct Host {
    LabelView labels;
    Taints taints;
    Resources allocatable;
    std::vector<PodIndex> pods;
    // Those of the DaemonSets, on a node that was added.
    std::vector<const PodRules*> daemons;
    // Its pods have been taken off, and it has the autoscaler's taint.
    bool drained = false;
    // Pods that have been moved onto it.
    int received = 0;
  };

  struct DrainOptions {
    // The scheduler takes pods in no useful order, and the small ones may spoil the room.
    bool smallest_first = false;
    // Only nodes that had no pod to move take any.
    bool only_onto_empty = false;
    // Otherwise a pod's image is taken to run only on the architecture that it runs on now.
    bool any_architecture = false;
  };

  struct Checkpoint {
    size_t hosts = 0;
    size_t changes = 0;
  };

  // Pods below that priority are left out, as the autoscaler leaves them out.
  Simulation(const std::vector<const Node*>& nodes, const Workloads& workloads,
             int lowest_priority);

  const std::vector<Host>& hosts() const { return hosts_; }
  const Pod& pod(PodIndex index) const { return *pods_[index]; }
  NodeIndex HostOf(PodIndex index) const { return host_of_[index]; }
  // Those that a drain of it would have to find a place for.
  std::vector<PodIndex> MovablePodsOn(NodeIndex host) const;
  // The same, before any was moved.
  int CountMovableOn(NodeIndex host) const { return rooms_[host].movable; }
  // The larger of the shares of its CPUs and memory that are requested.
  double Utilisation(NodeIndex host) const;
  // A claim of the pod's whose volume is unknown. Empty if there is none.
  std::string UnboundClaimOf(const Pod& pod) const;

  // What such a node has left once it runs the DaemonSets.
  Resources RoomOn(const NodeTemplate& node) const;
  // By the node's labels and taints alone.
  bool MayRunOn(const Pod& pod, LabelView labels, const Taints& taints) const;

  bool IsOpen(NodeIndex host) const { return rooms_[host].open; }
  // A closed node takes no pods. Returns whether it was open. Restore does not undo this.
  bool SetOpen(NodeIndex host, bool open) { return std::exchange(rooms_[host].open, open); }
  NodeIndex Add(NodeTemplate node);
  // Returns the pods that found no place.
  std::vector<PodIndex> Drain(NodeIndex host, const DrainOptions& options);
  // One that has no node. All must be added before the first is placed.
  PodIndex AddPending(const Pod& pod);
  // On the first of those that takes it, even a closed one. Returns kNowhere if none does.
  NodeIndex PlaceOnFirst(PodIndex pod, std::span<const NodeIndex> hosts);
  Checkpoint Save() const { return {hosts_.size(), changes_.size()}; }
  void Restore(const Checkpoint& checkpoint);

  // For the rules that concern other pods.

  const std::vector<PodIndex>& PodsSelectedBy(const PodSelector& selector);
  // By the rules that they share, the pods that have an anti-affinity.
  const std::map<const PodRules*, std::vector<PodIndex>>& repelling() const { return repelling_; }
  // For each node, a number for the value of that label, from 1. 0 if it has no such label.
  const std::vector<size_t>& DomainsOf(const std::string& key);
  bool IsSelectedBy(const NodeRules& rules, NodeIndex host);

 private:
  // Apart from the rest, since every pod is tried against every one.
  struct Room {
    bool Holds(int64_t milli, int64_t bytes) const {
      return (milli <= 0 || milli <= cpu) && (bytes <= 0 || bytes <= memory) && pods >= 1;
    }

    // The sum of the shares of its CPUs and its memory that such a pod would leave.
    double Left(int64_t milli, int64_t bytes) const {
      return static_cast<double>(cpu - milli) * per_cpu +
             static_cast<double>(memory - bytes) * per_memory;
    }

    int64_t cpu = 0;
    int64_t memory = 0;
    // The inverses of its allocatable amounts.
    double per_cpu = 0;
    double per_memory = 0;
    int64_t pods = 0;
    // Those that were there at first.
    int movable = 0;
    bool open = false;
  };
  struct Change {
    // kNowhere if it is that the node was drained.
    PodIndex pod;
    NodeIndex from;
  };
  struct Domains {
    std::map<std::string, size_t> numbers;
    std::vector<size_t> of_hosts;
  };
  class Filter;

  void AddHost(LabelView labels, Taints taints, Resources allocatable, bool open);
  void Take(NodeIndex host, const PodRules& rules, int times);
  void Assign(PodIndex pod, NodeIndex to);
  void Receive(PodIndex pod, NodeIndex host);
  bool Place(PodIndex pod, const std::string& architecture, const DrainOptions& options);
  // Null if it is unknown.
  const PersistentVolume* VolumeOf(const Pod& pod, const std::string& claim) const;
  std::vector<const PodRules*> DaemonsOn(const NodeTemplate& node) const;

  const Workloads workloads_;
  const size_t real_hosts_;
  std::vector<Host> hosts_;
  std::vector<Room> rooms_;
  // The real nodes, those that had the most left at first before the others. None that takes pods
  // ever has more, so a search for the roomiest can stop early.
  std::vector<std::pair<double, NodeIndex>> by_room_;
  // The least of the real nodes'.
  double per_cpu_ = 1;
  double per_memory_ = 1;
  std::deque<Labels> added_labels_;
  std::vector<const Pod*> pods_;
  std::vector<NodeIndex> host_of_;
  std::vector<Change> changes_;

  // By claim.
  std::unordered_map<absl::string_view, const PersistentVolume*, absl::Hash<absl::string_view>>
      volumes_;
  std::map<absl::string_view, std::vector<PodIndex>> by_namespace_;
  std::map<const PodRules*, std::vector<PodIndex>> repelling_;
  std::map<PodSelector, std::vector<PodIndex>> selected_;
  std::map<std::string, Domains> domains_;
  // For each real node.
  std::map<NodeRules, std::vector<bool>> selects_;
  std::map<const NodeRules*, const std::vector<bool>*> selects_by_address_;
};

}  // namespace provider
