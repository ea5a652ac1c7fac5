// The addresses of an instance (OCI's Compute and Virtual Network APIs). Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "ocisdk/http/connection.h"

namespace ocisdk {

class NetworkClient {
 public:
  NetworkClient(Connection& connection, Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  // Private, public and IPv6, of every attached VNIC.
  absl::StatusOr<std::vector<std::string>> AddressesOf(const CompartmentId& compartment,
                                                       const InstanceId& instance,
                                                       const CallOptions& options) const;

 private:
  Connection& connection_;
  const Origin origin_;
};

}  // namespace ocisdk
