// Carries out what provisioning/requests decides. It acts only after a loop of the autoscaler, so a
// replica that stands by does nothing. Not thread-safe.
#pragma once

#include "provider/cluster/provisioning_requests.h"
#include "provider/fleet/fleet.h"
#include "provider/provisioning/requests.h"

namespace provider {

class Provisioner {
 public:
  // The references must outlive it.
  Provisioner(const Config& config, const Cluster& cluster, Fleet& fleet)
      : config_(config),
        cluster_(cluster),
        api_(cluster.access, cluster.transport),
        fleet_(fleet) {}

  void Step();
  // Warns as Step would of what cannot be read, without writing.
  void Probe();

 private:
  absl::Status Serve();
  absl::Status ListingStatus() const;
  void Report(const absl::Status& status);

  const Config& config_;
  const Cluster& cluster_;
  const ProvisioningApi api_;
  Fleet& fleet_;
  ProvisioningRequests requests_;
  int64_t last_loop_ = 0;
  // By "namespace/name", for as long as a request uses them.
  std::map<std::string, PodTemplate> templates_;
};

}  // namespace provider
