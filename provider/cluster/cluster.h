// The Kubernetes cluster: how to reach it, and the one view of its Nodes and pods that every
// feature shares. Thread-safe.
#pragma once

#include "provider/cluster/watch.h"
#include "provider/model/dra.h"
#include "provider/model/provisioning_request.h"
#include "provider/model/workloads.h"

namespace provider {

struct Cluster {
  // The references must outlive it. The caller is to step the watches.
  Cluster(KubeAccess kube_access, http::Transport& kube_transport, const base::Clock& clock);

  ClusterState State() const { return {nodes.objects(), pods.objects()}; }

  // Fails while any of its watches is stale, or has never been stepped.
  absl::StatusOr<Workloads> CurrentWorkloads() const;
  // One function for each of the last four watches, which steps it.
  std::vector<std::function<absl::Duration()>> WorkloadSteps();

  // Empty if slices cannot be read. Until they have been, no driver seems to have published.
  std::optional<PublishedDrivers> Published() const;

  // ABORTED if the autoscaler has put the machine's Node back to work, or if the machine works
  // under a second Node. For the first it asks the API server, since the watch is seconds behind.
  absl::Status CheckDrained(const InstanceId& machine, const std::string& node) const;

  const KubeAccess access;
  http::Transport& transport;
  Watch<Node> nodes;
  Watch<Pod> pods;
  // Only pools with a DRA driver need the first, and only --provisioning-requests the second.
  Watch<ResourceSlice> slices;
  Watch<ProvisioningRequest> requests;
  // Only replacement, sizing and ProvisioningRequests need these.
  Watch<DaemonSet> daemon_sets;
  Watch<DisruptionBudget> budgets;
  Watch<PersistentVolumeClaim> claims;
  Watch<PersistentVolume> volumes;
};

}  // namespace provider
