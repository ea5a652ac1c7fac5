// Turns what GetNodePool says of one pool into a request to create another like it. Pure functions.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "ocisdk/values/compute.h"
#include "ocisdk/values/tags.h"

namespace ocisdk {

// The part of a reply that a copy takes over, as JSON with sorted keys and no nulls.
std::string CopiedFieldsOf(const base::Json& node_pool);

// Of a reply or a request: the fields that decide what its nodes are like, as text that is the same
// whatever else OCI sends, and in whatever order it lists what has none. It holds user data.
std::string NodeFieldsOf(const base::Json& node_pool);

// In what a copy differs.
struct CopyChanges {
  std::string name;
  Tags tags;
  std::string shape;
  // Empty for a fixed shape.
  ShapeConfig size;
  ImageId image;
  std::map<std::string, std::string> labels;
  // Laid over the original's.
  std::map<std::string, std::string> metadata;
  // Only lowers a figure that the original has.
  std::optional<int> most_pods;

  // Its one placement follows the original's at this index.
  size_t placement = 0;
  std::string availability_domain;
  bool preemptible = false;
  // It launches what that placement does, so its reservation, host group and compute cluster apply.
  bool same_hosts = false;
};

// The new pool has size 0.
absl::StatusOr<std::string> CreateRequestFor(const std::string& copied_fields,
                                             const CopyChanges& changes);

}  // namespace ocisdk
