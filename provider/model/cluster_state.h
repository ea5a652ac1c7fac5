// The cluster's Nodes and pods at one moment. Value types.
#pragma once

#include <memory>
#include <vector>

#include "provider/model/kube/quantity.h"
#include "provider/model/node.h"

namespace provider {

// One that has not ended.
struct Pod {
  static Pod From(const base::Json& json);

  // Empty while it is pending.
  std::string node;
  Resources requests;
  // These two only while it is pending.
  Selections selected;
  // It may be bound to a zone: by a label, a volume or a spread.
  bool zonal = false;
};

// In the order of their namespaces and names.
template <typename T>
using Objects = std::vector<std::shared_ptr<const T>>;

struct PendingPods {
  static PendingPods Among(const Objects<Pod>& pods);

  Objects<Pod> pods;
  // Of any of them.
  Selections selected;
  bool zonal = false;
};

struct ClusterState {
  // Each is null until it has been listed, and again once it is stale. A role that may read only
  // Nodes loses nothing that needs only those.
  std::shared_ptr<const Objects<Node>> nodes;
  std::shared_ptr<const Objects<Pod>> pods;
};

}  // namespace provider
