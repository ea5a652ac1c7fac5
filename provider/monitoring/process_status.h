// The whole process at one moment. Value type.
#pragma once

#include <map>
#include <string>

#include "provider/fleet/expander.h"
#include "provider/fleet/status.h"
#include "provider/model/cluster_state.h"
#include "provider/model/event_record.h"

namespace provider {

struct ProcessStatus {
  std::string version;
  bool ready = false;
  FleetStatus fleet;
  // Why the YAML file as it is now is not in force.
  absl::Status reload;
  // Infinite if there is nothing that expires.
  absl::Time credential_expiry = absl::InfiniteFuture();
  // By role: "server", "client-ca" and "expander".
  std::map<std::string, absl::Time> certificate_expiry;
  // On the wall clock.
  absl::Time started;
  // Since the autoscaler last called. Infinite if it never has.
  absl::Duration silence = absl::InfiniteDuration();
  // Oldest first.
  std::vector<EventRecord> history;
  // Empty without Kubernetes access.
  std::optional<ClusterState> cluster;
  // Empty unless it is served.
  std::optional<ExpanderStatus> expander;
};

}  // namespace provider
