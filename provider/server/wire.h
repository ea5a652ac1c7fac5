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

}  // namespace provider
