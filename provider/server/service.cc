#include "provider/server/service.h"

#include "absl/strings/str_cat.h"
#include "provider/server/wire.h"

namespace provider {
namespace {

// Each handler is named after its RPC.
struct Service {
  absl::Status Refresh(const pb::RefreshRequest&, pb::RefreshResponse&, absl::Time) const {
    return absl::OkStatus();
  }

  absl::Status Cleanup(const pb::CleanupRequest&, pb::CleanupResponse&, absl::Time) const {
    fleet.ForgetUnsentRemovals();
    return absl::OkStatus();
  }

  absl::Status GPULabel(const pb::GPULabelRequest&, pb::GPULabelResponse& response,
                        absl::Time) const {
    // An autoscaler asks this once, in its first loop.
    fleet.ForgetUnsentRemovals();
    response.set_label(policy.settings.gpu_label);
    return absl::OkStatus();
  }

  absl::Status GetAvailableGPUTypes(const pb::GetAvailableGPUTypesRequest&,
                                    pb::GetAvailableGPUTypesResponse& response, absl::Time) const {
    // The autoscaler never asks again, so this is every type, not only those in use.
    for (const auto& [type, model] : policy.catalog.gpus) (*response.mutable_gputypes())[type];
    return absl::OkStatus();
  }

  absl::Status NodeGroups(const pb::NodeGroupsRequest&, pb::NodeGroupsResponse& response,
                          absl::Time) const {
    for (const auto& group : fleet.Groups()) ToWire(*group, *response.add_nodegroups());
    return absl::OkStatus();
  }

  absl::Status NodeGroupForNode(const LazyNodeRequest& request,
                                pb::NodeGroupForNodeResponse& response, absl::Time) const {
    pb::NodeGroup& answer = *response.mutable_nodegroup();
    if (const auto group = fleet.GroupForNode(request.node(), observer)) ToWire(*group, answer);
    return absl::OkStatus();
  }

  absl::Status NodeGroupTargetSize(const pb::NodeGroupTargetSizeRequest& request,
                                   pb::NodeGroupTargetSizeResponse& response, absl::Time) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(PoolId(request.id())));
    response.set_targetsize(group->target);
    return absl::OkStatus();
  }

  absl::Status NodeGroupNodes(const pb::NodeGroupNodesRequest& request,
                              pb::NodeGroupNodesResponse& response, absl::Time) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(PoolId(request.id())));
    for (const InstanceView& instance : group->instances)
      ToWire(instance, *response.add_instances());
    return absl::OkStatus();
  }

  absl::Status NodeGroupTemplateNodeInfo(const pb::NodeGroupTemplateNodeInfoRequest& request,
                                         pb::NodeGroupTemplateNodeInfoResponse& response,
                                         absl::Time) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(PoolId(request.id())));
    const absl::StatusOr<NodeTemplate>& node = group->profile->node;
    // With any other code some autoscalers abandon the loop rather than skip the group.
    if (!node.ok()) {
      return absl::UnimplementedError(
          absl::StrCat(group->id.str(), " has no template: ", node.status().message()));
    }
    ToWire(group->id, *node, *response.mutable_nodeinfo());
    response.set_nodebytes(response.nodeinfo().SerializeAsString());
    return absl::OkStatus();
  }

  absl::Status NodeGroupGetOptions(const pb::NodeGroupAutoscalingOptionsRequest& request,
                                   pb::NodeGroupAutoscalingOptionsResponse& response,
                                   absl::Time) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(PoolId(request.id())));
    // Without overrides there must be no message: any makes newer autoscalers lose a default.
    if (group->profile->options.any()) {
      ToWire(group->profile->options, request.defaults(),
             *response.mutable_nodegroupautoscalingoptions());
    }
    return absl::OkStatus();
  }

  absl::Status PricingNodePrice(const pb::PricingNodePriceRequest& request,
                                pb::PricingNodePriceResponse& response, absl::Time) const {
    ASSIGN_OR_RETURN(const double hours, HoursOf(request));
    ASSIGN_OR_RETURN(const double price, fleet.HourlyPrice(FromWire(request.node())));
    response.set_price(price * hours);
    return absl::OkStatus();
  }

  absl::Status PricingPodPrice(const pb::PricingPodPriceRequest& request,
                               pb::PricingPodPriceResponse& response, absl::Time) const {
    ASSIGN_OR_RETURN(const double hours, HoursOf(request));
    ASSIGN_OR_RETURN(const PodRequests pod, PodOf(request));
    response.set_price(HourlyPrice(pod, policy.catalog.prices.pods) * hours);
    return absl::OkStatus();
  }

  absl::Status NodeGroupIncreaseSize(const pb::NodeGroupIncreaseSizeRequest& request,
                                     pb::NodeGroupIncreaseSizeResponse&,
                                     absl::Time deadline) const {
    return fleet.Increase(PoolId(request.id()), request.delta(), deadline);
  }

  absl::Status NodeGroupDecreaseTargetSize(const pb::NodeGroupDecreaseTargetSizeRequest& request,
                                           pb::NodeGroupDecreaseTargetSizeResponse&,
                                           absl::Time deadline) const {
    return fleet.DecreaseTarget(PoolId(request.id()), request.delta(), deadline);
  }

  absl::Status NodeGroupDeleteNodes(const pb::NodeGroupDeleteNodesRequest& request,
                                    pb::NodeGroupDeleteNodesResponse&, absl::Time deadline) const {
    std::vector<NodeRef> nodes;
    for (const pb::ExternalGrpcNode& node : request.nodes()) nodes.push_back(FromWire(node));
    return fleet.Delete(PoolId(request.id()), nodes, deadline);
  }

  Fleet& fleet;
  const Policy& policy;
  NodeObserver observer;
};

enum class Waits { kNever, kForFirstSync, kForOci };

template <typename Request, typename Response>
Method Bind(const Service& service, Waits waits,
            absl::Status (Service::*handler)(const Request&, Response&, absl::Time) const) {
  const auto may_wait = [&fleet = service.fleet, waits] {
    return waits == Waits::kForOci || (waits == Waits::kForFirstSync && !fleet.synced());
  };
  const auto handle = [=](absl::string_view bytes, absl::Time deadline, std::string& reply) {
    RETURN_IF_ERROR(CheckFieldCount(bytes));
    Request request;
    if (!request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      return absl::InvalidArgumentError("the request is not the message that this call takes");
    }
    if (waits != Waits::kNever) RETURN_IF_ERROR(service.fleet.AwaitFirstSync(deadline));
    Response response;
    RETURN_IF_ERROR((service.*handler)(request, response, deadline));
    response.SerializeToString(&reply);
    return absl::OkStatus();
  };
  return {may_wait, handle};
}

}  // namespace

Methods MakeService(Fleet& fleet, const Policy& policy, NodeObserver observer) {
  const Service service{fleet, policy, std::move(observer)};
  const auto always = [&](auto handler) { return Bind(service, Waits::kNever, handler); };
  const auto read = [&](auto handler) { return Bind(service, Waits::kForFirstSync, handler); };
  const auto write = [&](auto handler) { return Bind(service, Waits::kForOci, handler); };
  Method deletion = write(&Service::NodeGroupDeleteNodes);
  // After an error the autoscaler puts the drained nodes back to work.
  deletion.on_undelivered = [&fleet] { fleet.ForgetUnsentRemovals(); };
  return {{"Cleanup", always(&Service::Cleanup)},
          {"GPULabel", always(&Service::GPULabel)},
          {"GetAvailableGPUTypes", always(&Service::GetAvailableGPUTypes)},
          {"Refresh", read(&Service::Refresh)},
          {"NodeGroups", read(&Service::NodeGroups)},
          {"NodeGroupForNode", read(&Service::NodeGroupForNode)},
          {"NodeGroupTargetSize", read(&Service::NodeGroupTargetSize)},
          {"NodeGroupNodes", read(&Service::NodeGroupNodes)},
          {"NodeGroupTemplateNodeInfo", read(&Service::NodeGroupTemplateNodeInfo)},
          {"NodeGroupGetOptions", read(&Service::NodeGroupGetOptions)},
          {"PricingNodePrice", read(&Service::PricingNodePrice)},
          {"PricingPodPrice", read(&Service::PricingPodPrice)},
          {"NodeGroupIncreaseSize", write(&Service::NodeGroupIncreaseSize)},
          {"NodeGroupDecreaseTargetSize", write(&Service::NodeGroupDecreaseTargetSize)},
          {"NodeGroupDeleteNodes", deletion}};
}

}  // namespace provider
