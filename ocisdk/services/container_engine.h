// OKE node pools (OCI's Container Engine API). Thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocisdk/http/connection.h"
#include "ocisdk/http/error.h"
#include "ocisdk/services/compute.h"
#include "ocisdk/services/tags.h"

namespace ocisdk {

struct Node {
  // Empty when the launch failed or has not happened yet.
  InstanceId id;
  std::string name;
  std::string state;
  std::optional<ApiError> error;
};

struct NodePool {
  PoolId id;
  CompartmentId compartment;
  ClusterId cluster;
  std::string name;
  std::string state;
  std::string kubernetes_version;
  // Absent in a legacy pool that is sized per subnet.
  std::optional<int> size;
  std::string shape;
  ShapeConfig shape_config;
  std::optional<int> boot_volume_gb;
  std::vector<Placement> placements;
  bool vcn_native = false;
  std::optional<int> max_pods;
  std::map<std::string, std::string> initial_labels;
  Tags tags;
  // These two are empty in a listing. The metadata holds user data: never log it.
  std::map<std::string, std::string> metadata;
  std::vector<Node> nodes;
  // False if `nodes` was null or absent, rather than a list.
  bool lists_nodes = false;
};

class ContainerEngineClient {
 public:
  ContainerEngineClient(Connection& connection, Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  absl::StatusOr<Reply<NodePool>> Get(const PoolId& pool, const CallOptions& options) const;
  absl::StatusOr<std::vector<NodePool>> List(const CompartmentId& compartment,
                                             const CallOptions& options) const;

  // A size below the number of nodes makes OKE delete some. Neither write takes a retry token.
  absl::StatusOr<ReplyInfo> Resize(const PoolId& pool, int size, const std::string& if_match,
                                   const CallOptions& options) const;
  // Deletes one node without draining it, and lowers the size by one.
  absl::StatusOr<ReplyInfo> DeleteNode(const PoolId& pool, const InstanceId& instance,
                                       const CallOptions& options) const;

 private:
  Connection& connection_;
  const Origin origin_;
};

}  // namespace ocisdk
