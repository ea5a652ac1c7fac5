// What is left of Compute's service limits and compartment quotas (OCI's Limits API). Thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocisdk/connection/connection.h"
#include "ocisdk/values/limits.h"

namespace ocisdk {

class LimitsClient {
 public:
  LimitsClient(Connection& connection, http::Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  absl::StatusOr<std::vector<LimitDefinition>> ListDefinitions(const CallOptions& options) const;
  // `availability_domain` must be empty unless the limit is per domain.
  absl::StatusOr<Availability> GetAvailability(const std::string& limit,
                                               const CompartmentId& compartment,
                                               const std::string& availability_domain,
                                               const CallOptions& options) const;

 private:
  Connection& connection_;
  const http::Origin origin_;
};

}  // namespace ocisdk
