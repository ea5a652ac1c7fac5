// Compute's service limits and compartment quotas, as OCI's Limits API describes them. Value types.
#pragma once

#include <optional>
#include <string>

namespace ocisdk {

struct LimitDefinition {
  // Such as "standard-e4-core-count".
  std::string name;
  // Otherwise one figure covers the region.
  bool per_domain = false;
  // Whether GetAvailability knows of it.
  bool has_availability = false;
};

// A figure that is absent is unknown, not zero.
struct Availability {
  std::optional<double> available;
  std::optional<double> used;
  // A quota applies, which the tenancy's administrator sets and not Oracle.
  bool quota = false;
};

}  // namespace ocisdk
