// The whole process at one moment. Value type.
#pragma once

#include <map>
#include <string>

#include "provider/groups/status.h"

namespace provider {

struct ProcessStatus {
  std::string version;
  bool ready = false;
  FleetStatus fleet;
  // Why the YAML file as it is now is not in force.
  absl::Status reload;
  // Infinite if there is nothing that expires.
  absl::Time credential_expiry = absl::InfiniteFuture();
  // By role: "server" and "client-ca".
  std::map<std::string, absl::Time> certificate_expiry;
};

}  // namespace provider
