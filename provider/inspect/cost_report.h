// The `cost` command: who the bill is for, and how much of it is idle. Pure functions.
#pragma once

#include "provider/inspect/survey.h"
#include "provider/model/cluster_state.h"
#include "provider/model/matched_nodes.h"

namespace provider {

struct CostKey {
  enum class Kind { kFamily, kNamespace, kLabel };

  Kind kind = Kind::kFamily;
  // Of the pods.
  std::string label;
};

absl::StatusOr<CostKey> ParseCostKey(const std::string& text);

// The Nodes and the pods are both null without Kubernetes access.
Report CostReport(const Survey& survey, const MatchedNodes* nodes, const Objects<Pod>* pods,
                  const CostKey& key);

}  // namespace provider
