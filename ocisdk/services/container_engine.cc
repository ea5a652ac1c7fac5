#include "ocisdk/services/container_engine.h"

#include "base/json_text.h"
#include "ocisdk/values/node_pool_copy.h"

namespace ocisdk {
namespace {

http::Target NodePools() { return http::Target("/20180222/nodePools"); }

NodePool ReadNodePool(const base::Json& json) {
  json["id"].Required();
  return NodePoolIn(json);
}

WholeNodePool ReadWhole(const base::Json& json) {
  WholeNodePool whole{.pool = ReadNodePool(json),
                      .copied_fields = CopiedFieldsOf(json),
                      .node_fields = NodeFieldsOf(json)};
  for (const base::Json& placement : json["nodeConfigDetails"]["placementConfigs"].Items())
    whole.subnets.emplace_back(placement["subnetId"].Word());
  return whole;
}

std::vector<NodeImage> ReadImages(const base::Json& json) {
  std::vector<NodeImage> images;
  for (const base::Json& source : json["sources"].Items())
    images.push_back({ImageId(source["imageId"].Word()), source["sourceName"].String()});
  return images;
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
  const http::Target target = NodePools().Query("compartmentId", compartment.str());
  return connection_.List({"ListNodePools", compartment.str(), {"GET", origin_, target.str()}},
                          options, ReadNodePool);
}

absl::StatusOr<WholeNodePool> ContainerEngineClient::GetWhole(const PoolId& pool,
                                                              const CallOptions& options) const {
  ASSIGN_OR_RETURN(
      Reply<WholeNodePool> reply,
      connection_.Fetch(
          {"GetNodePool", pool.str(), {"GET", origin_, NodePools().Segment(pool.str()).str()}},
          options, ReadWhole));
  return std::move(reply.value);
}

absl::StatusOr<std::vector<NodeImage>> ContainerEngineClient::ListImages(
    const ClusterId& cluster, const CallOptions& options) const {
  const http::Target target = http::Target("/20180222/nodePoolOptions")
                                  .Segment(cluster.str())
                                  .Query("shouldListAllPatchVersions", "true");
  ASSIGN_OR_RETURN(
      Reply<std::vector<NodeImage>> reply,
      connection_.Fetch({"GetNodePoolOptions", cluster.str(), {"GET", origin_, target.str()}},
                        options, ReadImages));
  return std::move(reply.value);
}

absl::StatusOr<ReplyInfo> ContainerEngineClient::Create(const std::string& name,
                                                        const std::string& request,
                                                        const std::string& retry_token,
                                                        const CallOptions& options) const {
  return connection_.Send(
      {"CreateNodePool",
       name,
       {"POST", origin_, NodePools().str(), {{"opc-retry-token", retry_token}}, request}},
      options);
}

absl::StatusOr<ReplyInfo> ContainerEngineClient::Delete(const PoolId& pool,
                                                        const std::string& if_match,
                                                        const CallOptions& options) const {
  return connection_.Send(
      {"DeleteNodePool",
       pool.str(),
       {"DELETE", origin_, NodePools().Segment(pool.str()).str(), {{"if-match", if_match}}}},
      options);
}

absl::StatusOr<ReplyInfo> ContainerEngineClient::Resize(const PoolId& pool, int size,
                                                        const std::string& if_match,
                                                        const CallOptions& options) const {
  const auto config = base::JsonText::Object({{"size", size}});
  return connection_.Send({"UpdateNodePool",
                           pool.str(),
                           {"PUT",
                            origin_,
                            NodePools().Segment(pool.str()).str(),
                            {{"if-match", if_match}},
                            base::JsonText::Object({{"nodeConfigDetails", config}}).str()}},
                          options);
}

absl::StatusOr<ReplyInfo> ContainerEngineClient::DeleteNode(const PoolId& pool,
                                                            const InstanceId& instance,
                                                            const CallOptions& options) const {
  const http::Target target = NodePools()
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
