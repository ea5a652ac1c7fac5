#include "ocisdk/services/cluster_networks.h"

#include "absl/strings/str_cat.h"

namespace ocisdk {
namespace {

Target Networks() { return Target("/20160918/clusterNetworks"); }

ClusterNetwork ReadNetwork(const Json& json) {
  ClusterNetwork network{ClusterNetworkId(json["id"].Required().Word())};
  for (const Json& pool : json["instancePools"].Items())
    network.pools.emplace_back(pool["id"].String());
  return network;
}

}  // namespace

absl::StatusOr<std::vector<ClusterNetwork>> ClusterNetworkClient::List(
    const CompartmentId& compartment, const CallOptions& options) const {
  const Target target = Networks().Query("compartmentId", compartment.str());
  return connection_.List(
      {"ListClusterNetworks", compartment.str(), {"GET", origin_, target.str()}}, options,
      ReadNetwork);
}

absl::StatusOr<Reply<ClusterNetwork>> ClusterNetworkClient::Get(const ClusterNetworkId& id,
                                                                const CallOptions& options) const {
  return connection_.Fetch(
      {"GetClusterNetwork", id.str(), {"GET", origin_, Networks().Segment(id.str()).str()}},
      options, ReadNetwork);
}

absl::StatusOr<ReplyInfo> ClusterNetworkClient::ResizePool(const ClusterNetworkId& id,
                                                           const PoolId& pool, int size,
                                                           const std::string& if_match,
                                                           const std::string& retry_token,
                                                           const CallOptions& options) const {
  const std::string body = absl::StrCat(R"({"instancePools":[{"id":)", JsonQuote(pool.str()),
                                        R"(,"size":)", size, "}]}");
  const Headers headers = {{"if-match", if_match}, {"opc-retry-token", retry_token}};
  return connection_.Send({"UpdateClusterNetwork",
                           id.str(),
                           {"PUT", origin_, Networks().Segment(id.str()).str(), headers, body}},
                          options);
}

}  // namespace ocisdk
