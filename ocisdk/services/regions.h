// OCI's regions and realms, and the hosts of the services in them. Thread-safe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "ocisdk/http/url.h"

namespace ocisdk {

struct Region {
  // Such as "us-ashburn-1".
  std::string name;
  // The realm's, such as "oraclecloud.com".
  std::string domain;
};

// By name or three-letter key. An unknown name is taken for a new commercial region.
Region FindRegion(absl::string_view name_or_key);

struct Endpoints {
  Origin core;
  Origin container_engine;
};

absl::StatusOr<Endpoints> EndpointsOf(const Region& region);

}  // namespace ocisdk
