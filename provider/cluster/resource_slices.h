// ResourceSlices: those in which a driver lists a real Node's devices, and our stand-ins, which
// list the devices of a node that does not exist yet. Thread-safe.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "provider/cluster/kube_access.h"
#include "provider/model/dra.h"

namespace provider {

inline constexpr char kResourceSlicesPath[] = "/apis/resource.k8s.io/v1/resourceslices";

// Copies of the devices in the slices of one Node and one driver, without what identifies a card.
// Empty if a slice is missing, or if they would not fit one slice, or depend on each other.
std::vector<std::string> DevicesIn(const std::vector<base::Json>& slices);

class ResourceSlices {
 public:
  // The arguments must outlive it.
  ResourceSlices(const KubeAccess& access, http::Transport& transport)
      : access_(access), transport_(transport) {}

  // See DevicesIn.
  absl::StatusOr<std::vector<std::string>> OfNode(const std::string& node,
                                                  const std::string& driver) const;

  // By name.
  absl::StatusOr<std::set<std::string>> ListStandIns() const;
  // Kubernetes deletes it with its `owner`, a ClusterRole, if one is named.
  absl::Status Create(const StandIn& stand_in, const std::string& owner) const;
  absl::Status Delete(const std::string& name) const;

 private:
  const KubeAccess& access_;
  http::Transport& transport_;
};

}  // namespace provider
