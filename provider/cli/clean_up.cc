#include "provider/cli/clean_up.h"

#include "absl/strings/str_cat.h"
#include "provider/cli/secret_keeper.h"
#include "provider/cli/session.h"
#include "provider/cluster/node_patch.h"
#include "provider/cluster/resource_slices.h"

namespace provider {
namespace {

// Longer than a provider and its autoscaler take to stop.
constexpr absl::Duration kLongestStop = absl::Minutes(2);
constexpr int kAttemptsForANode = 5;

// A provider that still runs would put everything back.
absl::Status AwaitGone(const Cluster& cluster, const std::string& selector, base::Clock& clock) {
  for (const absl::Time deadline = clock.Now() + kLongestStop; clock.Now() < deadline;
       clock.SleepFor(absl::Seconds(1))) {
    int left = 0;
    for (const char* objects : {"/apis/apps/v1/deployments", "/api/v1/pods"}) {
      RETURN_IF_ERROR(cluster.access
                          .List(cluster.transport,
                                http::Target(objects).Query("labelSelector", selector),
                                [&](const base::Json&) { ++left; })
                          .status());
    }
    if (left == 0) return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat("a Deployment or a pod with the labels ",
                                                    base::Printable(selector),
                                                    " still exists, so nothing was removed"));
}

// False if it had no mark.
absl::StatusOr<bool> Unmark(const Cluster& cluster, Node node) {
  for (int attempt = 0; attempt < kAttemptsForANode; ++attempt) {
    const std::string totals = TotalsRemovalPatch(node);
    const std::string patch = totals.empty() ? MarksRemovalPatch(node) : totals;
    if (patch.empty()) return attempt > 0;
    absl::Status patched =
        cluster.access.PatchNode(cluster.transport, node.name, !totals.empty(), patch);
    if (patched.ok() && totals.empty()) return true;
    if (!patched.ok() && !absl::IsAborted(patched)) return patched;
    ASSIGN_OR_RETURN(node, cluster.access.GetNode(cluster.transport, node.name));
  }
  return absl::AbortedError("it keeps changing");
}

absl::StatusOr<int> UnmarkNodes(Cluster& cluster) {
  cluster.nodes.Step();
  const std::shared_ptr<const Objects<Node>> nodes = cluster.nodes.objects();
  if (!nodes) return cluster.nodes.status();
  int unmarked = 0;
  absl::Status status;
  for (const auto& node : *nodes) {
    const absl::StatusOr<bool> had_marks = Unmark(cluster, *node);
    unmarked += had_marks.value_or(false) ? 1 : 0;
    if (!absl::IsNotFound(had_marks.status()))
      status.Update(base::WithContext(had_marks.status(), "the Node " + node->name));
  }
  RETURN_IF_ERROR(status);
  return unmarked;
}

absl::StatusOr<int> DeleteStandIns(const Cluster& cluster) {
  const ResourceSlices slices(cluster.access, cluster.transport);
  const absl::StatusOr<std::set<std::string>> names = slices.ListStandIns();
  // The cluster is older than DRA.
  if (absl::IsNotFound(names.status())) return 0;
  RETURN_IF_ERROR(names.status());
  for (const std::string& name : *names) RETURN_IF_ERROR(slices.Delete(name));
  return static_cast<int>(names->size());
}

}  // namespace

absl::StatusOr<Report> CleanUp(const CommandLine& command) {
  base::SystemClock clock;
  const Settings& settings = command.settings;
  ASSIGN_OR_RETURN(const std::optional<KubeAccess> access,
                   FindKubernetes(settings, command.sources.environment, clock));
  if (!access) return absl::InvalidArgumentError("give --kubeconfig=FILE or --in-cluster");
  ASSIGN_OR_RETURN(const auto transport, OpenTransport(settings, command.sources.environment));
  Cluster cluster(*access, *transport, clock);
  if (!command.once_gone.empty()) RETURN_IF_ERROR(AwaitGone(cluster, command.once_gone, clock));
  ASSIGN_OR_RETURN(const int nodes, UnmarkNodes(cluster));
  ASSIGN_OR_RETURN(const int stand_ins, DeleteStandIns(cluster));
  int secrets = 0;
  for (const char* role : {"server", "client"}) {
    if (!settings.tls_secrets) break;
    const absl::Status deleted =
        access->DeleteSecret(*transport, SecretOf(*settings.tls_secrets, role));
    if (!absl::IsNotFound(deleted)) RETURN_IF_ERROR(deleted);
    secrets += deleted.ok() ? 1 : 0;
  }
  return Report{
      absl::StrCat("Removed the marks on ", nodes, " Node(s), ", stand_ins, " stand-in(s) and ",
                   secrets, " Secret(s).\n"),
      base::JsonText::Object({{"nodes", nodes}, {"standIns", stand_ins}, {"secrets", secrets}})};
}

}  // namespace provider
