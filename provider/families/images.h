// Finds OKE's image for a member whose shape cannot boot its base's. Pure function.
#pragma once

#include <vector>

#include "ocisdk/values/node_pool.h"

namespace provider {

struct ImageKind {
  bool arm = false;
  bool gpu = false;

  bool operator==(const ImageKind&) const = default;
};

// It has the base's Kubernetes version and release of Oracle Linux. One of the same date as the
// base's is preferred, and then the newest.
absl::StatusOr<ocisdk::NodeImage> MatchingImage(const ocisdk::NodePool& base, ImageKind kind,
                                                const std::vector<ocisdk::NodeImage>& offered);

}  // namespace provider
