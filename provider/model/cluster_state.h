// The cluster's Nodes and pods at one moment. Value types.
#pragma once

#include <memory>
#include <vector>

#include "provider/model/node.h"
#include "provider/model/pod.h"

namespace provider {

// In the order of their namespaces and names.
template <typename T>
using Objects = std::vector<std::shared_ptr<const T>>;

struct PendingPods {
  // Those of `pods` that have no node, and all of `more`.
  static PendingPods Among(const Objects<Pod>& pods, Objects<Pod> more = {});

  Objects<Pod> pods;
  // Of any of them.
  Selections selected;
  // Some may be bound to a zone: by a label, a volume or a spread.
  bool zonal = false;
};

struct ClusterState {
  // Each is null until it has been listed, and again once it is stale. A role that may read only
  // Nodes loses nothing that needs only those.
  std::shared_ptr<const Objects<Node>> nodes;
  std::shared_ptr<const Objects<Pod>> pods;
};

}  // namespace provider
