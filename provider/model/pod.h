// The parts of a pod that decide where it can run and whether it may be evicted. Value types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/boxed.h"
#include "provider/model/kube/quantity.h"
#include "provider/model/kube/selector.h"

namespace provider {

// The default of the autoscaler's --expendable-pods-priority-cutoff.
inline constexpr int kLowestPriorityServed = -10;

// What a pod asks of a node's labels and taints.
struct NodeRules {
  bool Selects(LabelView labels) const;
  bool Tolerates(const Taints& taints) const;
  Selections Selected() const { return SelectionsOf(selector, affinity); }

  Labels selector;
  std::optional<NodeSelector> affinity;
  std::vector<Toleration> tolerations;

  auto operator<=>(const NodeRules&) const = default;
};

// Some pods, as an affinity or a spread names them.
struct PodSelector {
  bool Selects(const std::string& pod_namespace, const Labels& pod_labels) const;

  // Empty for all.
  std::vector<std::string> namespaces;
  LabelSelector labels;

  auto operator<=>(const PodSelector&) const = default;
};

struct AffinityTerm {
  PodSelector pods;
  std::string topology_key;

  auto operator<=>(const AffinityTerm&) const = default;
};

struct SpreadConstraint {
  PodSelector pods;
  std::string topology_key;
  int max_skew = 1;
  int min_domains = 1;
  // Nodes that the pod does not select, or does not tolerate, are left out of the count.
  bool honours_affinity = true;
  bool honours_taints = false;

  auto operator<=>(const SpreadConstraint&) const = default;
};

struct HostPort {
  bool Conflicts(const HostPort& other) const;

  int port = 0;
  std::string protocol;
  // Empty for all.
  std::string address;

  auto operator<=>(const HostPort&) const = default;
};

// What a workload's replicas have in common. Of each kind of rule, only those that are required.
struct PodRules {
  std::string in_namespace;
  Resources requests;
  NodeRules nodes;
  std::vector<AffinityTerm> affinity;
  std::vector<AffinityTerm> anti_affinity;
  std::vector<SpreadConstraint> spreads;
  std::vector<HostPort> host_ports;
  // Something else that bears on where it runs, such as "a resource claim". Empty if nothing does.
  std::string unchecked;

  // The ProvisioningRequest that was made for it, by name. Empty if there is none.
  std::string provisioning_request;

  int priority = 0;
  // Its controller's kind, such as "ReplicaSet". Empty if it has none.
  std::string controller;
  // A DaemonSet's or a static pod, which goes with its node.
  bool daemon = false;
  // The value of the autoscaler's annotation.
  std::string safe_to_evict;
  // The name of one whose data an eviction would lose. Empty if there is none.
  std::string local_volume;
  // Kubernetes never evicts it from a node that has died.
  bool stays_on_dead_node = false;

  auto operator<=>(const PodRules&) const = default;
};

// One that has not ended.
struct Pod {
  std::string key() const { return rules->in_namespace + "/" + name; }

  std::string name;
  // Empty while it is pending.
  std::string node;
  // Neither is empty. Replicas share them.
  base::Boxed<PodRules> rules;
  base::Boxed<Labels> labels;
  // PersistentVolumeClaims, by name.
  std::vector<std::string> claims;
  absl::Time created = absl::InfinitePast();
  bool terminating = false;
  // The scheduler has found no node for it.
  bool unschedulable = false;
};

}  // namespace provider
