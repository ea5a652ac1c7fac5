// OCI's regions and realms, and the hosts of the services in them. Thread-safe.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "ocisdk/base/files.h"
#include "ocisdk/base/json.h"
#include "ocisdk/http/url.h"

namespace ocisdk {

struct Region {
  // Such as "us-ashburn-1".
  std::string name;
  // The realm's, such as "oraclecloud.com".
  std::string domain;
  // False if the domain is a guess.
  bool known = true;
};

// From Oracle's region metadata.
Region ReadRegion(const Json& json);

// By name or three-letter key. One that we do not know is looked for in ~/.oci/regions-config.json
// and $OCI_REGION_METADATA, and is otherwise put in $OCI_DEFAULT_REALM or the commercial realm.
absl::StatusOr<Region> FindRegion(absl::string_view name_or_key, const Environment& environment);

struct Endpoints {
  Origin core;
  Origin container_engine;
  Origin federation;
};

absl::StatusOr<Endpoints> EndpointsOf(const Region& region);

}  // namespace ocisdk
