// What one look at OCI and the cluster found. Each command's report is a pure function of it.
// Value types.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocisdk/base/json_text.h"
#include "ocisdk/http/connection.h"
#include "provider/groups/status.h"
#include "provider/nodes/kube_node.h"

namespace provider {

struct ClusterSurvey {
  std::map<PoolId, std::vector<KubeNode>> nodes;
  std::vector<MachineKeys> machines_without_node;
};

struct Survey {
  std::shared_ptr<const Policy> policy;
  // Of reading the files and signing in. Unless it is OK, nothing else was looked at.
  absl::Status start;
  // Of the TLS files, or of serving without them.
  absl::Status security;
  FleetStatus fleet;
  // All that were sent.
  std::vector<ocisdk::RequestReport> requests;
  // Empty without Kubernetes access.
  std::optional<absl::StatusOr<ClusterSurvey>> cluster;
};

// One content in both forms.
struct Report {
  std::string text;
  ocisdk::JsonText json;
  // Makes the exit status 1.
  bool failed = false;
};

}  // namespace provider
