#include "provider/templates/profile.h"

#include "absl/strings/str_cat.h"

namespace provider {

PoolProfile BuildProfile(const PoolSummary& /*summary*/,
                         const absl::StatusOr<PoolDescription>& description, const Policy& policy) {
  PoolProfile profile{description.status().ok() ? absl::StatusOr<NodeTemplate>(NodeTemplate{})
                                                : description.status(),
                      policy.settings.check_capacity};
  if (!description.ok()) {
    profile.warnings.push_back(absl::StrCat("no template: ", description.status().message()));
    return profile;
  }
  const cache::MachineShape& shape = description->shape;
  NodeTemplate& node = *profile.node;
  node.labels = description->initial_labels;
  node.labels["kubernetes.io/arch"] =
      shape.architecture == cache::Architecture::kArm64 ? "arm64" : "amd64";
  node.labels["node.kubernetes.io/instance-type"] = shape.name;
  node.resources = {{"cpu", absl::StrCat(shape.vcpus)},
                    {"memory", absl::StrCat(shape.memory_gb, "Gi")},
                    {"pods", "110"}};
  if (shape.gpus > 0) node.resources["nvidia.com/gpu"] = absl::StrCat(shape.gpus);
  return profile;
}

}  // namespace provider
