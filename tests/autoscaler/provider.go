package main

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/cluster-autoscaler/pkg/cloudprovider"
	"sigs.k8s.io/cluster-autoscaler/pkg/utils/errors"
	"sigs.k8s.io/cluster-autoscaler/pkg/utils/gpu"

	"oci-autoscaler-provider/tests/autoscaler/pb"
)

// provider answers the core's questions about the cloud as a whole, each with the RPC of that name.
// It remembers what the released clients remember, and for as long.
type provider struct {
	connection
	// For good: the provider takes a call of GPULabel for the start of a new autoscaler.
	gpuLabel memo[*pb.GPULabelResponse]
	gpuTypes memo[*pb.GetAvailableGPUTypesResponse]
	// Until the next Refresh, and with them the groups' limits and templates.
	groups      memo[[]cloudprovider.NodeGroup]
	groupOfNode sync.Map
}

func onTheWire(node *v1.Node) *pb.ExternalGrpcNode {
	return &pb.ExternalGrpcNode{ProviderID: node.Spec.ProviderID, Name: node.Name, Labels: node.Labels, Annotations: node.Annotations}
}

func (p *provider) Name() string { return "externalgrpc" }

func (p *provider) Refresh(ctx context.Context) error {
	p.groups.forget()
	p.groupOfNode.Clear()
	_, err := call[pb.RefreshResponse](ctx, p.connection, "Refresh", &pb.RefreshRequest{})
	return err
}

func (p *provider) Cleanup(ctx context.Context) error {
	_, err := call[pb.CleanupResponse](ctx, p.connection, "Cleanup", &pb.CleanupRequest{})
	return err
}

func (p *provider) NodeGroups(ctx context.Context) []cloudprovider.NodeGroup {
	groups, err := p.groups.get(func() (groups []cloudprovider.NodeGroup, err error) {
		reply, err := call[pb.NodeGroupsResponse](ctx, p.connection, "NodeGroups", &pb.NodeGroupsRequest{})
		for _, listed := range reply.NodeGroups {
			groups = append(groups, &group{connection: p.connection, listed: listed})
		}
		return groups, err
	})
	report(err)
	return groups
}

// NodeGroupForNode asks anew each time about a node that has no group.
func (p *provider) NodeGroupForNode(ctx context.Context, node *v1.Node) (cloudprovider.NodeGroup, error) {
	key := [2]string{node.Name, node.Spec.ProviderID}
	if known, found := p.groupOfNode.Load(key); found {
		return known.(*group), nil
	}
	reply, err := call[pb.NodeGroupForNodeResponse](ctx, p.connection, "NodeGroupForNode", &pb.NodeGroupForNodeRequest{Node: onTheWire(node)})
	if reply.NodeGroup.GetId() == "" {
		return nil, err
	}
	owner := &group{connection: p.connection, listed: reply.NodeGroup}
	p.groupOfNode.Store(key, owner)
	return owner, nil
}

func (p *provider) GPULabel(ctx context.Context) string {
	reply, err := p.gpuLabel.get(func() (*pb.GPULabelResponse, error) {
		return call[pb.GPULabelResponse](ctx, p.connection, "GPULabel", &pb.GPULabelRequest{})
	})
	report(err)
	return reply.Label
}

func (p *provider) GetAvailableGPUTypes(ctx context.Context) map[string]struct{} {
	reply, err := p.gpuTypes.get(func() (*pb.GetAvailableGPUTypesResponse, error) {
		return call[pb.GetAvailableGPUTypesResponse](ctx, p.connection, "GetAvailableGPUTypes", &pb.GetAvailableGPUTypesRequest{})
	})
	report(err)
	types := map[string]struct{}{}
	for name := range reply.GpuTypes {
		types[name] = struct{}{}
	}
	return types
}

func (p *provider) GetNodeGpuConfig(ctx context.Context, node *v1.Node) *cloudprovider.GpuConfig {
	return gpu.GetNodeGPUFromCloudProvider(ctx, p, node)
}

func (p *provider) GetResourceLimiter(context.Context) (*cloudprovider.ResourceLimiter, error) {
	return cloudprovider.NewResourceLimiter(nil, nil), nil
}

func (p *provider) Pricing(context.Context) (cloudprovider.PricingModel, errors.AutoscalerError) {
	return p, nil
}

func (p *provider) NodePrice(ctx context.Context, node *v1.Node, start, end time.Time) (float64, error) {
	reply, err := call[pb.PricingNodePriceResponse](ctx, p.connection, "PricingNodePrice", &pb.PricingNodePriceRequest{
		Node: onTheWire(node), StartTimestamp: timestamppb.New(start), EndTimestamp: timestamppb.New(end)})
	return reply.Price, err
}

func (p *provider) PodPrice(ctx context.Context, pod *v1.Pod, start, end time.Time) (float64, error) {
	reply, err := call[pb.PricingPodPriceResponse](ctx, p.connection, "PricingPodPrice", &pb.PricingPodPriceRequest{
		PodBytes: must(pod.Marshal()), StartTimestamp: timestamppb.New(start), EndTimestamp: timestamppb.New(end)})
	return reply.Price, err
}

// The protocol has no call for the rest.

func (p *provider) HasInstance(context.Context, *v1.Node) (bool, error) {
	return true, cloudprovider.ErrNotImplemented
}

func (p *provider) GetAvailableMachineTypes(context.Context) ([]string, error) {
	return nil, cloudprovider.ErrNotImplemented
}

func (p *provider) NewNodeGroup(context.Context, string, map[string]string, map[string]string, []v1.Taint,
	map[string]resource.Quantity) (cloudprovider.NodeGroup, error) {
	return nil, cloudprovider.ErrNotImplemented
}
