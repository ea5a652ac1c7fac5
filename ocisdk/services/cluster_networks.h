// Cluster networks, each of which owns instance pools of RDMA machines. Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "ocisdk/http/connection.h"

namespace ocisdk {

struct ClusterNetwork {
  ClusterNetworkId id;
  std::vector<PoolId> pools;
};

class ClusterNetworkClient {
 public:
  ClusterNetworkClient(Connection& connection, Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  absl::StatusOr<std::vector<ClusterNetwork>> List(const CompartmentId& compartment,
                                                   const CallOptions& options) const;
  absl::StatusOr<Reply<ClusterNetwork>> Get(const ClusterNetworkId& id,
                                            const CallOptions& options) const;
  // `if_match` is the network's etag.
  absl::StatusOr<ReplyInfo> ResizePool(const ClusterNetworkId& id, const PoolId& pool, int size,
                                       const std::string& if_match, const std::string& retry_token,
                                       const CallOptions& options) const;

 private:
  Connection& connection_;
  const Origin origin_;
};

}  // namespace ocisdk
