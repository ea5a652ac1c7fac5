// Conversions between the provider's types and the protocol's messages, in both of its
// generations. Pure functions.
#pragma once

#include "protos/externalgrpc.pb.h"
#include "protos/node_head.pb.h"
#include "provider/fleet/registry/node_registry.h"
#include "provider/model/kube/pod_requests.h"
#include "provider/plan/plan.h"

namespace provider {

namespace pb = clusterautoscaler::cloudprovider::v1::externalgrpc;

// Before decoding: an empty Node takes two bytes to send and hundreds to hold.
absl::Status CheckFieldCount(absl::string_view request);

// The result borrows from `node`.
NodeRef FromWire(const pb::ExternalGrpcNode& node);

// A NodeGroupForNodeRequest whose labels and annotations are decoded only if it may hold a key
// that is asked for. For most Nodes it holds none. Not thread-safe.
class LazyNodeRequest {
 public:
  // As a message's. The bytes must outlive this.
  bool ParseFromArray(const char* bytes, int size);
  // Borrows from this.
  NodeRef node() const;

 private:
  const pb::ExternalGrpcNode& NodeThatMayHold(const char* key) const;

  absl::string_view bytes_;
  NodeHead head_;
  mutable std::optional<pb::NodeGroupForNodeRequest> whole_;
};

void ToWire(const GroupPlan& group, pb::NodeGroup& out);
void ToWire(const InstanceView& instance, pb::Instance& out);
void ToWire(const GroupId& group, const NodeTemplate& node, k8s::Node& out);
// The reply replaces the defaults wholesale, so what is not overridden is echoed.
void ToWire(const AutoscalingOptions& overrides, const pb::NodeGroupAutoscalingOptions& defaults,
            pb::NodeGroupAutoscalingOptions& out);

// The length of the period to be priced.
absl::StatusOr<double> HoursOf(const pb::PricingNodePriceRequest& request);
absl::StatusOr<double> HoursOf(const pb::PricingPodPriceRequest& request);
absl::StatusOr<PodRequests> PodOf(const pb::PricingPodPriceRequest& request);
absl::StatusOr<PodRequests> RequestsOf(const k8s::Pod& pod);
Selections SelectionsOf(const k8s::Pod& pod);

// Empty if the options are not an autoscaler's defaults.
std::optional<AutoscalerTraits> TraitsOf(const pb::NodeGroupAutoscalingOptions& defaults);

}  // namespace provider
