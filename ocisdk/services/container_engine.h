// OKE node pools (OCI's Container Engine API). Thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocisdk/connection/connection.h"
#include "ocisdk/connection/error.h"
#include "ocisdk/values/node_pool.h"

namespace ocisdk {

class ContainerEngineClient {
 public:
  ContainerEngineClient(Connection& connection, http::Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  absl::StatusOr<Reply<NodePool>> Get(const PoolId& pool, const CallOptions& options) const;
  absl::StatusOr<std::vector<NodePool>> List(const CompartmentId& compartment,
                                             const CallOptions& options) const;
  absl::StatusOr<WholeNodePool> GetWhole(const PoolId& pool, const CallOptions& options) const;
  absl::StatusOr<std::vector<NodeImage>> ListImages(const ClusterId& cluster,
                                                    const CallOptions& options) const;

  // The reply's work request leads to the pool. For a day, the same token gives the same reply.
  absl::StatusOr<ReplyInfo> Create(const std::string& name, const std::string& request,
                                   const std::string& retry_token,
                                   const CallOptions& options) const;
  // Terminates whatever nodes it has.
  absl::StatusOr<ReplyInfo> Delete(const PoolId& pool, const std::string& if_match,
                                   const CallOptions& options) const;

  // A size below the number of nodes makes OKE delete some. Neither write takes a retry token.
  absl::StatusOr<ReplyInfo> Resize(const PoolId& pool, int size, const std::string& if_match,
                                   const CallOptions& options) const;
  // Deletes one node without draining it, and lowers the size by one.
  absl::StatusOr<ReplyInfo> DeleteNode(const PoolId& pool, const InstanceId& instance,
                                       const CallOptions& options) const;

 private:
  Connection& connection_;
  const http::Origin origin_;
};

}  // namespace ocisdk
