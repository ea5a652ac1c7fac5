#include "ocisdk/values/node_pool.h"

namespace ocisdk {
namespace {

Node ReadNode(const base::Json& json) {
  Node node{.id = InstanceId(json["id"].Word()),
            .name = json["name"].String(),
            .state = json["lifecycleState"].Enum(),
            .availability_domain = json["availabilityDomain"].String(),
            .kubernetes_version = json["kubernetesVersion"].String()};
  if (const base::Json error = json["nodeError"]; error.present()) {
    node.error = ApiError{.code = error["code"].String(),
                          .message = error["message"].String(),
                          .request_id = error["opc-request-id"].String()};
  }
  return node;
}

}  // namespace

NodePool NodePoolIn(const base::Json& json) {
  const base::Json config = json["nodeConfigDetails"];
  const base::Json network = config["nodePoolPodNetworkOptionDetails"];
  NodePool pool{.id = PoolId(json["id"].Word()),
                .compartment = CompartmentId(json["compartmentId"].Word()),
                .cluster = ClusterId(json["clusterId"].Word()),
                .name = json["name"].String(),
                .state = json["lifecycleState"].Enum(),
                .kubernetes_version = json["kubernetesVersion"].String(),
                .size = config["size"].Count(),
                .shape = json["nodeShape"].String(),
                .shape_config = ReadShapeConfig(json["nodeShapeConfig"]),
                .image = ImageId(json["nodeSourceDetails"]["imageId"].Word()),
                .image_name = json["nodeSource"]["sourceName"].String(),
                .boot_volume_gb = json["nodeSourceDetails"]["bootVolumeSizeInGBs"].Count(),
                .vcn_native = network["cniType"].Enum() == "OCI_VCN_IP_NATIVE",
                .max_pods = network["maxPodsPerNode"].Count(),
                .tags = ReadTags(json),
                .metadata = json["nodeMetadata"].StringMap(),
                .lists_nodes = json["nodes"].present()};
  pool.encrypts_in_transit = config["isPvEncryptionInTransitEnabled"].Bool().value_or(false);
  pool.cycles_nodes = json["nodePoolCyclingDetails"]["isNodeCyclingEnabled"].Bool().value_or(false);
  for (const base::Json& placement : config["placementConfigs"].Items()) {
    pool.placements.push_back(ReadPlacement(placement));
    pool.placements.back().constrained |= ConstrainsHosts(config);
    pool.links.Read(placement);
  }
  for (const base::Json& part : {json, config, network}) pool.links.Read(part);
  for (const base::Json& vnic : json["secondaryVnics"].Items()) {
    const base::Json details = vnic["createVnicDetails"];
    pool.secondary_vnics.push_back(
        {details["ipCount"].Count(), details["applicationResources"].Strings()});
    pool.links.Read(details);
  }
  for (const base::Json& label : json["initialNodeLabels"].Items()) {
    pool.initial_labels[label["key"].String()] = label["value"].String();
  }
  for (const base::Json& node : json["nodes"].Items()) pool.nodes.push_back(ReadNode(node));
  return pool;
}

absl::StatusOr<NodePool> NodePoolFrom(const std::string& create_request) {
  return base::ReadJson(create_request, NodePoolIn);
}

}  // namespace ocisdk
