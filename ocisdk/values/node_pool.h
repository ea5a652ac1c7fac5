// OKE's node pools, as OCI's Container Engine API describes them. Value types and pure functions.
#pragma once

#include "ocisdk/values/compute.h"
#include "ocisdk/values/reply.h"
#include "ocisdk/values/tags.h"

namespace ocisdk {

struct Node {
  // Empty when the launch failed or has not happened yet.
  InstanceId id;
  std::string name;
  std::string state;
  std::optional<ApiError> error;
  std::string availability_domain;
  // The one that it runs. Empty if OKE does not say.
  std::string kubernetes_version;
};

// A VNIC for pods, attached to each node.
struct SecondaryVnic {
  std::optional<int> ip_count;
  // Names by which pods can ask for this VNIC.
  std::vector<std::string> application_resources;

  bool operator==(const SecondaryVnic&) const = default;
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
  ImageId image;
  std::string image_name;
  std::optional<int> boot_volume_gb;
  std::vector<Placement> placements;
  bool vcn_native = false;
  std::optional<int> max_pods;
  std::vector<SecondaryVnic> secondary_vnics;
  std::map<std::string, std::string> initial_labels;
  Tags tags;
  Links links;
  // These two are empty in a listing. The metadata holds user data: never log it.
  std::map<std::string, std::string> metadata;
  std::vector<Node> nodes;
  // False if `nodes` was null or absent, rather than a list.
  bool lists_nodes = false;
  bool encrypts_in_transit = false;
  // An update of it has OKE replace its nodes.
  bool cycles_nodes = false;
};

// With all that a copy needs.
struct WholeNodePool {
  NodePool pool;
  // By placement.
  std::vector<SubnetId> subnets;
  // See node_pool_copy.h. These hold user data: never log them.
  std::string copied_fields;
  std::string node_fields;
};

// One that OKE offers for nodes.
struct NodeImage {
  ImageId id;
  std::string name;
};

// Does not insist on an id.
NodePool NodePoolIn(const base::Json& json);
// The pool that a request to create one would give.
absl::StatusOr<NodePool> NodePoolFrom(const std::string& create_request);

}  // namespace ocisdk
