// Conversions between the provider's types and the protocol's messages, in both of its
// generations. Pure functions.
#pragma once

#include "protos/externalgrpc.pb.h"
#include "provider/groups/node_matcher.h"

namespace provider {

namespace pb = clusterautoscaler::cloudprovider::v1::externalgrpc;

// The result borrows from `node`.
NodeRef FromWire(const pb::ExternalGrpcNode& node);

void ToWire(const GroupView& group, pb::NodeGroup& out);
void ToWire(const InstanceView& instance, pb::Instance& out);
void ToWire(const PoolId& pool, const NodeTemplate& node, k8s::Node& out);
// The reply replaces the defaults wholesale, so what is not overridden is echoed.
void ToWire(const AutoscalingOptions& overrides, const pb::NodeGroupAutoscalingOptions& defaults,
            pb::NodeGroupAutoscalingOptions& out);

// The length of the period to be priced.
absl::StatusOr<double> HoursOf(const pb::PricingNodePriceRequest& request);
absl::StatusOr<double> HoursOf(const pb::PricingPodPriceRequest& request);
absl::StatusOr<PodRequests> PodOf(const pb::PricingPodPriceRequest& request);

}  // namespace provider
