#include "ocisdk/services/container_engine.h"

#include "absl/strings/str_cat.h"

namespace ocisdk {
namespace {

Target NodePools() { return Target("/20180222/nodePools"); }

Node ReadNode(const Json& json) {
  Node node{.id = InstanceId(json["id"].Word()),
            .name = json["name"].String(),
            .state = json["lifecycleState"].String()};
  if (const Json error = json["nodeError"]; error.present()) {
    node.error = ApiError{.code = error["code"].String(),
                          .message = error["message"].String(),
                          .request_id = error["opc-request-id"].String()};
  }
  return node;
}

NodePool ReadNodePool(const Json& json) {
  const Json config = json["nodeConfigDetails"];
  const Json network = config["nodePoolPodNetworkOptionDetails"];
  NodePool pool{.id = PoolId(json["id"].Required().Word()),
                .compartment = CompartmentId(json["compartmentId"].Word()),
                .cluster = ClusterId(json["clusterId"].Word()),
                .name = json["name"].String(),
                .state = json["lifecycleState"].String(),
                .kubernetes_version = json["kubernetesVersion"].String(),
                .size = config["size"].Count(),
                .shape = json["nodeShape"].String(),
                .shape_config = ReadShapeConfig(json["nodeShapeConfig"]),
                .boot_volume_gb = json["nodeSourceDetails"]["bootVolumeSizeInGBs"].Count(),
                .vcn_native = network["cniType"].String() == "OCI_VCN_IP_NATIVE",
                .max_pods = network["maxPodsPerNode"].Count(),
                .tags = ReadTags(json),
                .metadata = json["nodeMetadata"].StringMap(),
                .lists_nodes = json["nodes"].present()};
  for (const Json& placement : config["placementConfigs"].Items()) {
    pool.placements.push_back(ReadPlacement(placement));
  }
  for (const Json& label : json["initialNodeLabels"].Items()) {
    pool.initial_labels[label["key"].String()] = label["value"].String();
  }
  for (const Json& node : json["nodes"].Items()) pool.nodes.push_back(ReadNode(node));
  return pool;
}

}  // namespace

absl::StatusOr<Reply<NodePool>> ContainerEngineClient::Get(const PoolId& pool,
                                                           const CallOptions& options) const {
  return connection_.Fetch(
      {"GetNodePool", pool.str(), {"GET", origin_, NodePools().Segment(pool.str()).str()}}, options,
      ReadNodePool);
}

absl::StatusOr<std::vector<NodePool>> ContainerEngineClient::List(
    const CompartmentId& compartment, const CallOptions& options) const {
  const Target target =
      NodePools().Query("compartmentId", compartment.str()).Query("limit", "1000");
  return connection_.List({"ListNodePools", compartment.str(), {"GET", origin_, target.str()}},
                          options, ReadNodePool);
}

absl::StatusOr<ReplyInfo> ContainerEngineClient::Resize(const PoolId& pool, int size,
                                                        const std::string& if_match,
                                                        const CallOptions& options) const {
  return connection_.Send({"UpdateNodePool",
                           pool.str(),
                           {"PUT",
                            origin_,
                            NodePools().Segment(pool.str()).str(),
                            {{"if-match", if_match}},
                            absl::StrCat(R"({"nodeConfigDetails":{"size":)", size, "}}")}},
                          options);
}

absl::StatusOr<ReplyInfo> ContainerEngineClient::DeleteNode(const PoolId& pool,
                                                            const InstanceId& instance,
                                                            const CallOptions& options) const {
  const Target target = NodePools()
                            .Segment(pool.str())
                            .Segment("node")
                            .Segment(instance.str())
                            .Query("isDecrementSize", "true")
                            .Query("overrideEvictionGraceDuration", "PT0M")
                            .Query("isForceDeletionAfterOverrideGraceDuration", "true");
  return connection_.Send({"DeleteNode", instance.str(), {"DELETE", origin_, target.str()}},
                          options);
}

}  // namespace ocisdk
