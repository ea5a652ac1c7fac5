#include "provider/server/service.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "protos/externalgrpc.grpc.pb.h"
#include "provider/server/wire.h"

namespace provider {
namespace {

using grpc::ServerContext;

// The autoscaler's own default, for a caller that sets no deadline.
constexpr absl::Duration kLongestWait = absl::Seconds(5);
// The reply must arrive in time too: a late OK counts as a failure.
constexpr absl::Duration kReplyMargin = absl::Milliseconds(500);

class Service final : public pb::CloudProvider::Service {
 public:
  Service(Fleet& fleet, const Policy& policy, const NodeObserver& observer,
          const ocisdk::Clock& clock)
      : fleet_(fleet), policy_(policy), observer_(observer), clock_(clock) {}

  grpc::Status Refresh(ServerContext* context, const pb::RefreshRequest*,
                       pb::RefreshResponse*) override {
    return Synced(*context, [](absl::Time) { return absl::OkStatus(); });
  }

  grpc::Status Cleanup(ServerContext*, const pb::CleanupRequest*, pb::CleanupResponse*) override {
    fleet_.ForgetUnsentRemovals();
    return grpc::Status::OK;
  }

  grpc::Status GPULabel(ServerContext*, const pb::GPULabelRequest*,
                        pb::GPULabelResponse* response) override {
    // An autoscaler asks this once, in its first loop.
    fleet_.ForgetUnsentRemovals();
    response->set_label(policy_.settings.gpu_label);
    return grpc::Status::OK;
  }

  grpc::Status GetAvailableGPUTypes(ServerContext*, const pb::GetAvailableGPUTypesRequest*,
                                    pb::GetAvailableGPUTypesResponse* response) override {
    // The autoscaler never asks again, so this is every type, not only those in use.
    for (const auto& [type, model] : policy_.catalog.gpus) (*response->mutable_gputypes())[type];
    return grpc::Status::OK;
  }

  grpc::Status NodeGroups(ServerContext* context, const pb::NodeGroupsRequest*,
                          pb::NodeGroupsResponse* response) override {
    return Synced(*context, [&](absl::Time) {
      for (const auto& group : fleet_.Groups()) ToWire(*group, *response->add_nodegroups());
      return absl::OkStatus();
    });
  }

  grpc::Status NodeGroupForNode(ServerContext* context, const pb::NodeGroupForNodeRequest* request,
                                pb::NodeGroupForNodeResponse* response) override {
    return Synced(*context, [&](absl::Time) {
      pb::NodeGroup& answer = *response->mutable_nodegroup();
      if (const auto group = fleet_.GroupForNode(FromWire(request->node()), observer_))
        ToWire(*group, answer);
      return absl::OkStatus();
    });
  }

  grpc::Status NodeGroupTargetSize(ServerContext* context,
                                   const pb::NodeGroupTargetSizeRequest* request,
                                   pb::NodeGroupTargetSizeResponse* response) override {
    return WithGroup(*context, request->id(), [&](const GroupView& group) {
      response->set_targetsize(group.target);
      return absl::OkStatus();
    });
  }

  grpc::Status NodeGroupNodes(ServerContext* context, const pb::NodeGroupNodesRequest* request,
                              pb::NodeGroupNodesResponse* response) override {
    return WithGroup(*context, request->id(), [&](const GroupView& group) {
      for (const InstanceView& instance : group.instances) {
        ToWire(instance, *response->add_instances());
      }
      return absl::OkStatus();
    });
  }

  grpc::Status NodeGroupTemplateNodeInfo(ServerContext* context,
                                         const pb::NodeGroupTemplateNodeInfoRequest* request,
                                         pb::NodeGroupTemplateNodeInfoResponse* response) override {
    return WithGroup(*context, request->id(), [&](const GroupView& group) {
      const absl::StatusOr<NodeTemplate>& node = group.profile->node;
      // With any other code some autoscalers abandon the loop rather than skip the group.
      if (!node.ok()) {
        return absl::UnimplementedError(
            absl::StrCat(group.id.str(), " has no template: ", node.status().message()));
      }
      ToWire(group.id, *node, *response->mutable_nodeinfo());
      response->set_nodebytes(response->nodeinfo().SerializeAsString());
      return absl::OkStatus();
    });
  }

  grpc::Status NodeGroupGetOptions(ServerContext* context,
                                   const pb::NodeGroupAutoscalingOptionsRequest* request,
                                   pb::NodeGroupAutoscalingOptionsResponse* response) override {
    return WithGroup(*context, request->id(), [&](const GroupView& group) {
      // Without overrides there must be no message: any makes newer autoscalers lose a default.
      if (group.profile->options.any()) {
        ToWire(group.profile->options, request->defaults(),
               *response->mutable_nodegroupautoscalingoptions());
      }
      return absl::OkStatus();
    });
  }

  grpc::Status PricingNodePrice(ServerContext* context, const pb::PricingNodePriceRequest* request,
                                pb::PricingNodePriceResponse* response) override {
    return Synced(*context, [&](absl::Time) -> absl::Status {
      ASSIGN_OR_RETURN(const double hours, HoursOf(*request));
      ASSIGN_OR_RETURN(const double price, fleet_.HourlyPrice(FromWire(request->node())));
      response->set_price(price * hours);
      return absl::OkStatus();
    });
  }

  grpc::Status PricingPodPrice(ServerContext* context, const pb::PricingPodPriceRequest* request,
                               pb::PricingPodPriceResponse* response) override {
    return Synced(*context, [&](absl::Time) -> absl::Status {
      ASSIGN_OR_RETURN(const double hours, HoursOf(*request));
      ASSIGN_OR_RETURN(const PodRequests pod, PodOf(*request));
      response->set_price(HourlyPrice(pod, policy_.catalog.prices.pods) * hours);
      return absl::OkStatus();
    });
  }

  grpc::Status NodeGroupIncreaseSize(ServerContext* context,
                                     const pb::NodeGroupIncreaseSizeRequest* request,
                                     pb::NodeGroupIncreaseSizeResponse*) override {
    return Synced(*context, [&](absl::Time deadline) {
      return fleet_.Increase(PoolId(request->id()), request->delta(), deadline);
    });
  }

  grpc::Status NodeGroupDecreaseTargetSize(ServerContext* context,
                                           const pb::NodeGroupDecreaseTargetSizeRequest* request,
                                           pb::NodeGroupDecreaseTargetSizeResponse*) override {
    return Synced(*context, [&](absl::Time deadline) {
      return fleet_.DecreaseTarget(PoolId(request->id()), request->delta(), deadline);
    });
  }

  grpc::Status NodeGroupDeleteNodes(ServerContext* context,
                                    const pb::NodeGroupDeleteNodesRequest* request,
                                    pb::NodeGroupDeleteNodesResponse*) override {
    return Synced(*context, [&](absl::Time deadline) {
      std::vector<NodeRef> nodes;
      for (const pb::ExternalGrpcNode& node : request->nodes()) nodes.push_back(FromWire(node));
      return fleet_.Delete(PoolId(request->id()), nodes, deadline);
    });
  }

 private:
  // Calls `handle` with the time by which it must return, once the first sync is over.
  template <typename Handle>
  grpc::Status Synced(const ServerContext& context, Handle handle) {
    const absl::Duration left =
        std::min(kLongestWait, absl::FromChrono(context.deadline()) - clock_.WallNow());
    const absl::Time deadline = clock_.Now() + left - std::min(kReplyMargin, left / 4);
    absl::Status status = fleet_.AwaitFirstSync(deadline);
    if (status.ok()) status = handle(deadline);
    return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
  }

  template <typename Handle>
  grpc::Status WithGroup(const ServerContext& context, const std::string& id, Handle handle) {
    return Synced(context, [&](absl::Time) -> absl::Status {
      ASSIGN_OR_RETURN(const auto group, fleet_.Group(PoolId(id)));
      return handle(*group);
    });
  }

  Fleet& fleet_;
  const Policy& policy_;
  const NodeObserver& observer_;
  const ocisdk::Clock& clock_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Fleet& fleet, const Policy& policy,
                                           const NodeObserver& observer,
                                           const ocisdk::Clock& clock) {
  return std::make_unique<Service>(fleet, policy, observer, clock);
}

}  // namespace provider
