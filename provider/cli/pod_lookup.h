// Fetches from the cluster what decides where a pod can run. Thread-safe.
#pragma once

#include "provider/cluster/kube_access.h"
#include "provider/scheduling/manifests.h"

namespace provider {

// `name` is NAME or NAMESPACE/NAME.
absl::Status LookUpPod(const KubeAccess& access, http::Transport& transport,
                       const std::string& name, Manifests& manifests);
// The DaemonSets, and the claims, volumes and storage classes of the pods that are there.
absl::Status LookUpSurroundings(const KubeAccess& access, http::Transport& transport,
                                Manifests& manifests);

}  // namespace provider
