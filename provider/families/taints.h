// A node pool has no field for taints, so a family's are handed to the kubelet as the machine
// boots. A pure function.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "provider/model/kube/labels.h"

namespace provider {

// The entries of the base's node metadata that must change for nodes to register with those taints,
// beside the base's own. Fails unless the base's boot is known to apply them. The result may hold
// user data: never log it.
absl::StatusOr<std::map<std::string, std::string>> MetadataForTaints(
    const std::map<std::string, std::string>& base, const Taints& taints);

}  // namespace provider
