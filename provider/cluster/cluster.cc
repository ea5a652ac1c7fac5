#include "provider/cluster/cluster.h"

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

absl::Status CheckTaint(const Node& node) {
  if (std::ranges::count(node.taints, "ToBeDeletedByClusterAutoscaler", &Node::Taint::key) > 0)
    return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      "its Node ", node.name, " lacks the autoscaler's deletion taint, so it may be at work"));
}

}  // namespace

Cluster::Cluster(KubeAccess kube_access, http::Transport& kube_transport, const base::Clock& clock)
    : access(std::move(kube_access)),
      transport(kube_transport),
      nodes(access, transport, http::Target("/api/v1/nodes"), clock),
      pods(access, transport,
           http::Target("/api/v1/pods")
               .Query("fieldSelector", "status.phase!=Succeeded,status.phase!=Failed"),
           clock) {}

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
