// All that follows from a pool's description and the user's settings. Pure functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/config/settings.h"
#include "provider/pools/description.h"

namespace provider {

struct Policy {
  Settings settings;
};

// What a new Node of the pool would look like. Resources are Kubernetes quantities.
struct NodeTemplate {
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> resources;
};

struct PoolProfile {
  absl::StatusOr<NodeTemplate> node;
  bool check_capacity = false;
  std::vector<std::string> warnings;
};

PoolProfile BuildProfile(const PoolSummary& summary,
                         const absl::StatusOr<PoolDescription>& description, const Policy& policy);

}  // namespace provider
