// The addresses of an instance, and subnets (OCI's Compute and Virtual Network APIs). Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "ocisdk/connection/connection.h"

namespace ocisdk {

struct Subnet {
  CompartmentId compartment;
  // It serves every availability domain.
  bool regional = false;
};

class NetworkClient {
 public:
  NetworkClient(Connection& connection, http::Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  // Private, public and IPv6, of every attached VNIC.
  absl::StatusOr<std::vector<std::string>> AddressesOf(const CompartmentId& compartment,
                                                       const InstanceId& instance,
                                                       const CallOptions& options) const;
  absl::StatusOr<Subnet> GetSubnet(const SubnetId& subnet, const CallOptions& options) const;

 private:
  Connection& connection_;
  const http::Origin origin_;
};

}  // namespace ocisdk
