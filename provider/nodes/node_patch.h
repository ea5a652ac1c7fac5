// What a managed Node lacks, and the patch that supplies it. Pure functions.
//
// Each mark that we set comes with an annotation of our own. So after a restart we know what is
// ours to take back, and what someone else set is left alone.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocisdk/base/json.h"
#include "provider/groups/node_matcher.h"

namespace provider {

// The parts of a Node that we read.
struct KubeNode {
  static KubeNode From(const ocisdk::Json& json);

  std::string resource_version;
  std::string provider_id;
  Labels labels;
  std::map<std::string, std::string> annotations;
  // The key of each taint, and the whole of it as JSON.
  std::vector<std::pair<std::string, std::string>> taints;
  std::map<std::string, std::string> capacity;
  std::vector<std::string> addresses;
  bool ready = false;
};

// From what the autoscaler presents alone: whether MarksPatch would have something to do.
bool LacksMarks(const NodeRef& node, const MachineKeys& machine);
// Whether the Node's HAMi totals are ours to publish, so that they need checking now and then.
bool WantsTotals(const NodeRef& node, const GroupView& group);

// JSON merge patches that hold only if the Node is unchanged. Empty if there is nothing to do.
// `identify` also records which machine the Node is, for one that was matched by address.
std::string MarksPatch(const KubeNode& node, const MachineKeys& machine, const GroupView& group,
                       bool identify);
// For the status subresource.
absl::StatusOr<std::string> TotalsPatch(const KubeNode& node, const GroupView& group);

}  // namespace provider
