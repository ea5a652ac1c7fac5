// What beside the pods themselves decides whether they can move. Value types.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/json.h"
#include "provider/model/cluster_state.h"

namespace provider {

struct DaemonSet {
  static DaemonSet From(const base::Json& json);

  PodRules pod;
};

struct DisruptionBudget {
  static DisruptionBudget From(const base::Json& json);

  // "namespace/name"
  std::string key;
  PodSelector pods;
  // Evictions that it allows now.
  int allowed = 0;
};

struct PersistentVolumeClaim {
  static PersistentVolumeClaim From(const base::Json& json);

  // "namespace/name"
  std::string key;
  // Empty until it is bound.
  std::string volume;
};

struct PersistentVolume {
  static PersistentVolume From(const base::Json& json);

  std::string name;
  // A node that uses it must meet them all.
  std::vector<NodeSelector> places;
};

// None is null.
struct Workloads {
  std::shared_ptr<const Objects<Pod>> pods;
  std::shared_ptr<const Objects<DaemonSet>> daemon_sets;
  std::shared_ptr<const Objects<DisruptionBudget>> budgets;
  std::shared_ptr<const Objects<PersistentVolumeClaim>> claims;
  std::shared_ptr<const Objects<PersistentVolume>> volumes;
};

}  // namespace provider
