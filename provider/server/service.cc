#include "provider/server/service.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "provider/server/wire.h"

namespace provider {
namespace {

// A watch ends within two seconds.
constexpr absl::Duration kLongestCatchUp = absl::Milliseconds(2500);

struct Call {
  absl::Time deadline;
  Reply& reply;
};

// Each handler is named after its RPC.
struct Service {
  absl::Status Refresh(const pb::RefreshRequest&, pb::RefreshResponse&, Call& call) const {
    fleet.planner().OnRefresh(
        std::min(kLongestCatchUp, call.deadline - clock.Now() - absl::Seconds(1)));
    return absl::OkStatus();
  }

  absl::Status Cleanup(const pb::CleanupRequest&, pb::CleanupResponse&, Call&) const {
    fleet.WithdrawRemovals();
    return absl::OkStatus();
  }

  absl::Status GPULabel(const pb::GPULabelRequest&, pb::GPULabelResponse& response, Call&) const {
    // An autoscaler asks this once, in its first loop.
    fleet.OnNewAutoscaler();
    response.set_label(config.settings.gpu_label);
    return absl::OkStatus();
  }

  absl::Status GetAvailableGPUTypes(const pb::GetAvailableGPUTypesRequest&,
                                    pb::GetAvailableGPUTypesResponse& response, Call&) const {
    // The autoscaler never asks again, so this is every type, not only those in use.
    for (const auto& [type, model] : config.catalog.gpus) (*response.mutable_gputypes())[type];
    return absl::OkStatus();
  }

  absl::Status NodeGroups(const pb::NodeGroupsRequest&, pb::NodeGroupsResponse& response,
                          Call&) const {
    for (const auto plan = fleet.planner().OnListing(); const auto& [id, group] : plan->groups) {
      if (group.listed) ToWire(group, *response.add_nodegroups());
    }
    return absl::OkStatus();
  }

  absl::Status NodeGroupForNode(const LazyNodeRequest& request,
                                pb::NodeGroupForNodeResponse& response, Call&) const {
    pb::NodeGroup& answer = *response.mutable_nodegroup();
    if (const auto group = fleet.GroupForNode(request.node())) ToWire(PlanFor(group), answer);
    return absl::OkStatus();
  }

  absl::Status NodeGroupTargetSize(const pb::NodeGroupTargetSizeRequest& request,
                                   pb::NodeGroupTargetSizeResponse& response, Call&) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(GroupId(request.id())));
    const GroupPlan plan = PlanFor(group);
    response.set_targetsize(plan.view->target - plan.untold);
    return absl::OkStatus();
  }

  absl::Status NodeGroupNodes(const pb::NodeGroupNodesRequest& request,
                              pb::NodeGroupNodesResponse& response, Call&) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(GroupId(request.id())));
    for (const InstanceView& instance : fleet.Instances(*group))
      ToWire(instance, *response.add_instances());
    return absl::OkStatus();
  }

  absl::Status NodeGroupTemplateNodeInfo(const pb::NodeGroupTemplateNodeInfoRequest& request,
                                         pb::NodeGroupTemplateNodeInfoResponse& response,
                                         Call&) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(GroupId(request.id())));
    const GroupPlan plan = PlanFor(group);
    const absl::StatusOr<NodeTemplate> node = plan.Template();
    // With any other code some autoscalers abandon the loop rather than skip the group.
    if (!node.ok()) {
      return absl::UnimplementedError(
          absl::StrCat(group->id.str(), " has no template: ", node.status().message()));
    }
    ToWire(group->id, *node, *response.mutable_nodeinfo());
    // Only here, so that no command prints it for someone to copy onto real Nodes.
    if (!plan.stand_in.empty())
      (*response.mutable_nodeinfo()->mutable_metadata()->mutable_labels())[kStandInLabel] =
          plan.stand_in;
    response.set_nodebytes(response.nodeinfo().SerializeAsString());
    return absl::OkStatus();
  }

  absl::Status NodeGroupGetOptions(const pb::NodeGroupAutoscalingOptionsRequest& request,
                                   pb::NodeGroupAutoscalingOptionsResponse& response, Call&) const {
    ASSIGN_OR_RETURN(const auto group, fleet.Group(GroupId(request.id())));
    if (const std::optional<AutoscalerTraits> traits = TraitsOf(request.defaults()))
      fleet.planner().SetTraits(*traits);
    // Without overrides there must be no message: any makes newer autoscalers lose a default.
    const AutoscalingOptions options = PlanFor(group).options;
    if (options.any())
      ToWire(options, request.defaults(), *response.mutable_nodegroupautoscalingoptions());
    return absl::OkStatus();
  }

  absl::Status PricingNodePrice(const pb::PricingNodePriceRequest& request,
                                pb::PricingNodePriceResponse& response, Call&) const {
    ASSIGN_OR_RETURN(const double hours, HoursOf(request));
    ASSIGN_OR_RETURN(const double price, fleet.HourlyPrice(FromWire(request.node())));
    response.set_price(price * hours);
    return absl::OkStatus();
  }

  absl::Status PricingPodPrice(const pb::PricingPodPriceRequest& request,
                               pb::PricingPodPriceResponse& response, Call&) const {
    ASSIGN_OR_RETURN(const double hours, HoursOf(request));
    ASSIGN_OR_RETURN(const PodRequests pod, PodOf(request));
    response.set_price(HourlyPrice(pod, config.catalog.prices.pods) * hours);
    return absl::OkStatus();
  }

  absl::Status NodeGroupIncreaseSize(const pb::NodeGroupIncreaseSizeRequest& request,
                                     pb::NodeGroupIncreaseSizeResponse&, Call& call) const {
    if (expander != nullptr) expander->OnGrowth(GroupId(request.id()));
    return fleet.Increase(GroupId(request.id()), request.delta(), call.deadline);
  }

  absl::Status NodeGroupDecreaseTargetSize(const pb::NodeGroupDecreaseTargetSizeRequest& request,
                                           pb::NodeGroupDecreaseTargetSizeResponse&,
                                           Call& call) const {
    return fleet.DecreaseTarget(GroupId(request.id()), request.delta(), call.deadline);
  }

  absl::Status NodeGroupDeleteNodes(const pb::NodeGroupDeleteNodesRequest& request,
                                    pb::NodeGroupDeleteNodesResponse&, Call& call) const {
    std::vector<NodeRef> nodes;
    for (const pb::ExternalGrpcNode& node : request.nodes()) nodes.push_back(FromWire(node));
    // After an error the autoscaler puts the drained nodes back to work.
    ASSIGN_OR_RETURN(call.reply.on_undelivered,
                     fleet.Delete(GroupId(request.id()), nodes, call.deadline));
    return absl::OkStatus();
  }

  GroupPlan PlanFor(const std::shared_ptr<const GroupView>& group) const {
    return fleet.planner().Current()->For(group);
  }

  Fleet& fleet;
  const Config& config;
  const base::Clock& clock;
  Expander* expander;
};

enum class Waits { kNever, kForFirstSync, kForNodes, kForOci };

template <typename Request, typename Response>
Method Bind(const Service& service, Waits waits,
            absl::Status (Service::*handler)(const Request&, Response&, Call&) const) {
  const auto may_wait = [&fleet = service.fleet, waits] {
    return waits == Waits::kForOci || (waits != Waits::kNever && !fleet.synced()) ||
           (waits == Waits::kForNodes && fleet.has_cluster());
  };
  const auto handle = [=](absl::string_view bytes, absl::Time deadline, Reply& reply) {
    RETURN_IF_ERROR(CheckFieldCount(bytes));
    Request request;
    if (!request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      return absl::InvalidArgumentError("the request is not the message that this call takes");
    }
    if (waits != Waits::kNever) RETURN_IF_ERROR(service.fleet.AwaitFirstSync(deadline));
    Response response;
    Call call{deadline, reply};
    RETURN_IF_ERROR((service.*handler)(request, response, call));
    response.SerializeToString(&reply.bytes);
    return absl::OkStatus();
  };
  return {may_wait, handle};
}

}  // namespace

Methods MakeService(Fleet& fleet, const Config& config, const base::Clock& clock,
                    Expander* expander) {
  const Service service{fleet, config, clock, expander};
  const auto always = [&](auto handler) { return Bind(service, Waits::kNever, handler); };
  const auto read = [&](auto handler) { return Bind(service, Waits::kForFirstSync, handler); };
  const auto write = [&](auto handler) { return Bind(service, Waits::kForOci, handler); };
  return {{"Cleanup", always(&Service::Cleanup)},
          {"GPULabel", always(&Service::GPULabel)},
          {"GetAvailableGPUTypes", always(&Service::GetAvailableGPUTypes)},
          {"Refresh", Bind(service, Waits::kForNodes, &Service::Refresh)},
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
          {"NodeGroupDeleteNodes", write(&Service::NodeGroupDeleteNodes)}};
}

}  // namespace provider
