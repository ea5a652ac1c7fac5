#include "provider/scheduling/fit.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/model/kube/well_known.h"
#include "provider/model/pod.h"

namespace provider {
namespace {

using Obstacles = std::vector<Obstacle>;

// A claim of the pod's, with what is known of where it can be used.
struct ClaimedVolume {
  std::string name;
  // Null unless it is bound, and the volume is known.
  const std::vector<NodeSelector>* places = nullptr;
  // Null unless it is unbound, and the class is known.
  const StorageClass* storage = nullptr;
  // It is yet to be made, with its pod.
  bool is_template = false;
};

std::vector<ClaimedVolume> VolumesOf(const PodSpec& pod, const Manifests& cluster) {
  std::vector<ClaimedVolume> volumes;
  const auto add = [&](const std::string& name, const VolumeClaim* claim, bool is_template) {
    ClaimedVolume& volume =
        volumes.emplace_back(ClaimedVolume{.name = name, .is_template = is_template});
    if (claim == nullptr) return;
    if (const auto bound = cluster.volumes.find(claim->volume); bound != cluster.volumes.end())
      volume.places = &bound->second;
    for (const auto& [class_name, storage] : cluster.storage_classes) {
      if (claim->volume.empty() &&
          (claim->storage_class ? *claim->storage_class == class_name : storage.is_default))
        volume.storage = &storage;
    }
  };
  for (const std::string& name : pod.claims) {
    const auto claim = cluster.claims.find(KeyOf({pod.name.in_namespace, name}));
    add(name, claim == cluster.claims.end() ? nullptr : &claim->second, false);
  }
  for (const auto& [name, claim] : pod.claim_templates) add(name, &claim, true);
  return volumes;
}

// OCI chooses among a pool's fault domains, so no label of the template's can help.
std::string FixFor(const NodeSelector& selector, const NodeTemplate& node, const char* otherwise) {
  for (const SelectorTerm& term : selector) {
    for (const Requirement& one : term) {
      if (one.key == kFaultDomainLabel && one.op == "In" && !Mismatch({{one}}, node.labels).empty())
        return absl::StrCat("add a pool that is only in the fault domain ",
                            absl::StrJoin(one.values, " or "));
    }
  }
  return otherwise;
}

// The rules that also decide where a DaemonSet runs.
Obstacles PlacementObstacles(const NodeTemplate& node, const PodSpec& pod) {
  Obstacles obstacles;
  for (const auto& [key, value] : pod.node_selector) {
    const NodeSelector selector = {{Requirement{key, "In", {value}}}};
    const std::string miss = Mismatch(selector, node.labels);
    if (miss.empty()) continue;
    obstacles.push_back(
        {"selector", "the pod selects " + miss,
         FixFor(selector, node,
                node.labels.contains(key)
                    ? "change the nodeSelector, or add a pool with that value"
                    : "change the nodeSelector, or label the pool's nodes; if they have the label, "
                      "declare it in the pool's tags, or let it be learnt from a new Node")});
  }
  if (const std::string miss = pod.affinity ? Mismatch(*pod.affinity, node.labels) : "";
      !miss.empty()) {
    obstacles.push_back({"affinity", "the pod requires " + miss,
                         FixFor(pod.affinity.value_or(NodeSelector()), node,
                                "change the node affinity, or add a pool that meets it")});
  }
  for (const auto& taint : node.taints) {
    if (Admits(taint, pod.tolerations)) continue;
    obstacles.push_back({"taint", "the pod does not tolerate " + FormatTaint(taint),
                         absl::StrCat("add the toleration {key: ", taint.first.first,
                                      ", operator: Exists, effect: ", taint.first.second, "}")});
  }
  return obstacles;
}

Resources WithItsPlace(Resources requests) {
  requests["pods"] = Quantity::Units(1);
  return requests;
}

void AddResourceObstacles(const NodeTemplate& node, const PodSpec& pod, const Manifests& cluster,
                          Obstacles& obstacles) {
  Resources taken;
  for (const auto& [key, daemon] : cluster.daemon_sets) {
    if (PlacementObstacles(node, daemon).empty()) AddTo(taken, WithItsPlace(daemon.requests));
  }
  for (const auto& [name, asked] : WithItsPlace(pod.requests)) {
    const Quantity allocatable = AmountOf(node.allocatable, name);
    const Quantity daemons = AmountOf(taken, name);
    const Quantity free = allocatable - daemons;
    if (asked <= free) continue;
    const std::string asks = absl::StrCat("the pod asks for ", asked.Format(name), " of ", name);
    if (allocatable == Quantity()) {
      obstacles.push_back({"resources", asks + ", and the node has none",
                           "use a pool that has it; if these nodes do, declare it in the pool's "
                           "tags, or let it be learnt from a new Node"});
      continue;
    }
    obstacles.push_back(
        {"resources",
         absl::StrCat(asks, ", and the node has ", free.Format(name), " free",
                      daemons == Quantity()
                          ? ""
                          : absl::StrCat(" (", allocatable.Format(name), " allocatable, less ",
                                         daemons.Format(name), " for DaemonSets)")),
         absl::StrCat("ask for at most ", free.Format(name), ", or use larger nodes")});
  }
}

}  // namespace

Obstacles ObstaclesOf(const PodSpec& pod, const Manifests& cluster) {
  Obstacles obstacles;
  if (!pod.node_name.empty()) {
    obstacles.push_back({"assigned", "the pod is already assigned to the Node " + pod.node_name,
                         "none is needed; only a pod without a Node wakes a pool"});
  }
  if (!pod.scheduling_gates.empty()) {
    obstacles.push_back(
        {"gate",
         "the pod is held by the scheduling gates " + absl::StrJoin(pod.scheduling_gates, ", "),
         "have whatever set them remove them"});
  }
  if (pod.priority.value_or(0) < kLowestPriorityServed) {
    obstacles.push_back(
        {"priority",
         absl::StrCat("the pod's priority is ", pod.priority.value_or(0),
                      ", and by default the autoscaler buys nothing below ", kLowestPriorityServed),
         "raise it, or lower the autoscaler's --expendable-pods-priority-cutoff"});
  }
  for (const ClaimedVolume& volume : VolumesOf(pod, cluster)) {
    if (volume.storage == nullptr || volume.storage->waits_for_pod || volume.is_template ||
        !pod.is_live)
      continue;
    obstacles.push_back(
        {"volume",
         "the claim " + volume.name + " is not bound, and its class does not wait for a pod",
         "see the claim's events, or use a class with volumeBindingMode: WaitForFirstConsumer"});
  }
  return obstacles;
}

Obstacles ObstaclesOn(const NodeTemplate& node, const PodSpec& pod, const Manifests& cluster) {
  Obstacles obstacles;
  AddResourceObstacles(node, pod, cluster, obstacles);
  std::ranges::move(PlacementObstacles(node, pod), std::back_inserter(obstacles));
  for (const ClaimedVolume& volume : VolumesOf(pod, cluster)) {
    std::vector<NodeSelector> places =
        volume.places != nullptr ? *volume.places : std::vector<NodeSelector>();
    if (volume.storage != nullptr && volume.storage->topologies)
      places.push_back(*volume.storage->topologies);
    for (const NodeSelector& place : places) {
      const std::string miss = Mismatch(place, node.labels);
      if (miss.empty()) continue;
      obstacles.push_back({"volume",
                           absl::StrCat("the volume of the claim ", volume.name, " needs ", miss),
                           "add a pool in the volume's availability domain alone"});
      break;
    }
  }
  return obstacles;
}

std::vector<std::string> UnknownClaimsOf(const PodSpec& pod, const Manifests& cluster) {
  std::vector<std::string> names;
  for (const ClaimedVolume& volume : VolumesOf(pod, cluster)) {
    if (volume.places == nullptr && (volume.storage == nullptr || !volume.storage->waits_for_pod))
      names.push_back(volume.name);
  }
  return names;
}

}  // namespace provider
