#include "provider/cluster/cluster.h"

#include "absl/strings/str_cat.h"
#include "provider/cluster/provisioning_requests.h"
#include "provider/cluster/resource_slices.h"
#include "provider/model/kube/well_known.h"
#include "provider/model/pod_reader.h"

namespace provider {
namespace {

absl::Status CheckTaint(const Node& node) {
  if (node.HasTaint(kDeletionTaint)) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      "its Node ", node.name, " lacks the autoscaler's deletion taint, so it may be at work"));
}

}  // namespace

Cluster::Cluster(KubeAccess kube_access, http::Transport& kube_transport, const base::Clock& clock)
    : access(std::move(kube_access)),
      transport(kube_transport),
      nodes(access, transport, http::Target("/api/v1/nodes"), NodeReader(), clock),
      pods(access, transport,
           http::Target("/api/v1/pods")
               .Query("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed"),
           // The autoscaler may buy for a pod that is a second old.
           PodReader(), clock, absl::Seconds(1)),
      slices(access, transport, http::Target(kResourceSlicesPath), ResourceSlice::From, clock),
      requests(access, transport, http::Target(ProvisioningApi::kPath), ProvisioningRequest::From,
               clock),
      daemon_sets(access, transport, http::Target("/apis/apps/v1/daemonsets"), DaemonSet::From,
                  clock),
      budgets(access, transport, http::Target("/apis/policy/v1/poddisruptionbudgets"),
              DisruptionBudget::From, clock),
      claims(access, transport, http::Target("/api/v1/persistentvolumeclaims"),
             PersistentVolumeClaim::From, clock),
      volumes(access, transport, http::Target("/api/v1/persistentvolumes"), PersistentVolume::From,
              clock) {}

absl::StatusOr<Workloads> Cluster::CurrentWorkloads() const {
  absl::Status status;
  const auto current = [&](const auto& watch, const char* resource) {
    auto objects = watch.objects();
    const absl::Status listing = watch.status();
    if (!objects)
      status.Update(base::WithContext(
          listing.ok() ? absl::UnavailableError("not read yet") : listing, resource));
    return objects;
  };
  Workloads workloads{current(pods, "pods"), current(daemon_sets, "daemonsets"),
                      current(budgets, "poddisruptionbudgets"),
                      current(claims, "persistentvolumeclaims"),
                      current(volumes, "persistentvolumes")};
  RETURN_IF_ERROR(status);
  return workloads;
}

std::vector<std::function<absl::Duration()>> Cluster::WorkloadSteps() {
  return {[this] { return daemon_sets.Step(); }, [this] { return budgets.Step(); },
          [this] { return claims.Step(); }, [this] { return volumes.Step(); }};
}

std::optional<PublishedDrivers> Cluster::Published() const {
  if (const auto objects = slices.objects()) return PublishedIn(*objects);
  const absl::Status listing = slices.status();
  if (absl::IsNotFound(listing) || absl::IsPermissionDenied(listing)) return std::nullopt;
  return PublishedDrivers();
}

absl::Status Cluster::CheckDrained(const InstanceId& machine, const std::string& node) const {
  if (const auto watched = nodes.objects()) {
    for (const auto& other : *watched) {
      if (other->ready && other->name != node && OcidIn(other->provider_id) == machine.str())
        RETURN_IF_ERROR(CheckTaint(*other));
    }
  }
  if (node.empty()) return absl::OkStatus();
  const absl::StatusOr<Node> read = access.GetNode(transport, node);
  // A role that may not read Nodes is no worse than no access at all.
  if (absl::IsNotFound(read.status()) || absl::IsPermissionDenied(read.status()))
    return absl::OkStatus();
  if (!read.ok())
    return absl::UnavailableError(
        absl::StrCat("waiting to see that its Node is still drained: ", read.status().message()));
  return CheckTaint(*read);
}

}  // namespace provider
