// What one look at OCI and the cluster found. Each command's report is a pure function of it.
// Value types.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocisdk/values/reply.h"
#include "provider/fleet/status.h"
#include "provider/inspect/report.h"
#include "provider/model/node.h"
#include "provider/offerings/offering.h"
#include "provider/replacement/search/cluster_totals.h"
#include "provider/templates/profile.h"

namespace provider {

struct ClusterSurvey {
  // Without those of outdated machines.
  std::map<GroupId, std::vector<Node>> nodes;
  std::map<GroupId, std::vector<Node>> outdated_nodes;
  // By name, the Nodes that are kept out of their pools' groups.
  std::set<std::string> not_copied;
  std::vector<GroupMachine> machines_without_node;
};

struct Survey {
  std::shared_ptr<const Config> config;
  // Of reading the files and signing in. Unless it is OK, nothing else was looked at.
  absl::Status start;
  // Of the TLS files, or of serving without them.
  absl::Status security;
  FleetStatus fleet;
  LearntTemplates learnt;
  // Of reading their ConfigMap and of a trial write. Empty unless templates are learnt.
  std::optional<absl::Status> store;
  // Of reading all that replacement looks at. Only `check` tries, and only if some pool has a
  // policy.
  std::optional<absl::Status> workloads;
  // By OCID, those of the pools that could be read. Only `policy` looks for them.
  std::map<std::string, ocisdk::CompartmentId> subnet_compartments;
  // All that were sent.
  std::vector<ocisdk::RequestReport> requests;
  // Empty without Kubernetes access.
  std::optional<absl::StatusOr<ClusterSurvey>> cluster;
  // The API server's, such as "v1.34.1". Empty if it was not or could not be asked.
  std::string kubernetes_version;
  // Those of the last half hour that no later launch has overtaken. Only `why` looks for them.
  std::map<GroupId, LaunchFailure> launch_failures;
  // Nor does any other count these.
  std::optional<ClusterTotals> totals;
};

}  // namespace provider
