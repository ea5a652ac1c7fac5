package main

import (
	"context"

	"google.golang.org/protobuf/types/known/durationpb"
	v1 "k8s.io/api/core/v1"
	"sigs.k8s.io/cluster-autoscaler/pkg/cloudprovider"
	"sigs.k8s.io/cluster-autoscaler/pkg/config"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/framework"

	"oci-autoscaler-provider/tests/autoscaler/pb"
)

// group answers the core's questions about one node group.
type group struct {
	connection
	listed   *pb.NodeGroup
	template memo[*pb.NodeGroupTemplateNodeInfoResponse]
}

func (g *group) Id() string                           { return g.listed.Id }
func (g *group) MinSize(context.Context) int          { return int(g.listed.MinSize) }
func (g *group) MaxSize(context.Context) int          { return int(g.listed.MaxSize) }
func (g *group) Debug(context.Context) string         { return g.listed.Debug }
func (g *group) Exist(context.Context) bool           { return true }
func (g *group) Autoprovisioned(context.Context) bool { return false }

func (g *group) TargetSize(ctx context.Context) (int, error) {
	reply, err := call[pb.NodeGroupTargetSizeResponse](ctx, g.connection, "NodeGroupTargetSize", &pb.NodeGroupTargetSizeRequest{Id: g.Id()})
	return int(reply.TargetSize), err
}

func (g *group) IncreaseSize(ctx context.Context, delta int) error {
	_, err := call[pb.NodeGroupIncreaseSizeResponse](ctx, g.connection, "NodeGroupIncreaseSize",
		&pb.NodeGroupIncreaseSizeRequest{Id: g.Id(), Delta: int32(delta)})
	return err
}

func (g *group) DecreaseTargetSize(ctx context.Context, delta int) error {
	_, err := call[pb.NodeGroupDecreaseTargetSizeResponse](ctx, g.connection, "NodeGroupDecreaseTargetSize",
		&pb.NodeGroupDecreaseTargetSizeRequest{Id: g.Id(), Delta: int32(delta)})
	return err
}

func (g *group) DeleteNodes(ctx context.Context, nodes []*v1.Node) error {
	request := &pb.NodeGroupDeleteNodesRequest{Id: g.Id()}
	for _, node := range nodes {
		request.Nodes = append(request.Nodes, onTheWire(node))
	}
	_, err := call[pb.NodeGroupDeleteNodesResponse](ctx, g.connection, "NodeGroupDeleteNodes", request)
	return err
}

func (g *group) Nodes(ctx context.Context) (instances []cloudprovider.Instance, err error) {
	reply, err := call[pb.NodeGroupNodesResponse](ctx, g.connection, "NodeGroupNodes", &pb.NodeGroupNodesRequest{Id: g.Id()})
	for _, instance := range reply.Instances {
		// The protocol numbers states and error classes as the core does.
		status := &cloudprovider.InstanceStatus{State: cloudprovider.InstanceState(instance.Status.GetInstanceState())}
		if failure := instance.Status.GetErrorInfo(); failure.GetErrorCode() != "" {
			status.ErrorInfo = &cloudprovider.InstanceErrorInfo{ErrorCode: failure.ErrorCode, ErrorMessage: failure.ErrorMessage,
				ErrorClass: cloudprovider.InstanceErrorClass(failure.InstanceErrorClass)}
		}
		instances = append(instances, cloudprovider.Instance{Id: instance.Id, Status: status})
	}
	return instances, err
}

func (g *group) TemplateNodeInfo(ctx context.Context) (*framework.NodeInfo, error) {
	reply, err := g.template.get(func() (*pb.NodeGroupTemplateNodeInfoResponse, error) {
		return call[pb.NodeGroupTemplateNodeInfoResponse](ctx, g.connection, "NodeGroupTemplateNodeInfo", &pb.NodeGroupTemplateNodeInfoRequest{Id: g.Id()})
	})
	if err != nil {
		return nil, err
	}
	var node v1.Node
	check(node.Unmarshal(reply.NodeBytes))
	return framework.NewNodeInfo(&node, nil), nil
}

// GetOptions keeps only what the protocol carries. As with the released clients, an answer
// therefore sets the other options, such as the node start-up time, to zero.
func (g *group) GetOptions(ctx context.Context, defaults config.NodeGroupAutoscalingOptions) (*config.NodeGroupAutoscalingOptions, error) {
	reply, err := call[pb.NodeGroupAutoscalingOptionsResponse](ctx, g.connection, "NodeGroupGetOptions",
		&pb.NodeGroupAutoscalingOptionsRequest{Id: g.Id(), Defaults: &pb.NodeGroupAutoscalingOptions{
			ScaleDownUtilizationThreshold:    defaults.ScaleDownUtilizationThreshold,
			ScaleDownGpuUtilizationThreshold: defaults.ScaleDownGpuUtilizationThreshold,
			ScaleDownUnneededDuration:        durationpb.New(defaults.ScaleDownUnneededTime),
			ScaleDownUnreadyDuration:         durationpb.New(defaults.ScaleDownUnreadyTime),
			MaxNodeProvisionDuration:         durationpb.New(defaults.MaxNodeProvisionTime),
			ZeroOrMaxNodeScaling:             defaults.ZeroOrMaxNodeScaling,
			IgnoreDaemonSetsUtilization:      defaults.IgnoreDaemonSetsUtilization}})
	own := reply.NodeGroupAutoscalingOptions
	if own == nil {
		return nil, err
	}
	return &config.NodeGroupAutoscalingOptions{
		ScaleDownUtilizationThreshold:    own.ScaleDownUtilizationThreshold,
		ScaleDownGpuUtilizationThreshold: own.ScaleDownGpuUtilizationThreshold,
		ScaleDownUnneededTime:            own.ScaleDownUnneededDuration.AsDuration(),
		ScaleDownUnreadyTime:             own.ScaleDownUnreadyDuration.AsDuration(),
		MaxNodeProvisionTime:             own.MaxNodeProvisionDuration.AsDuration(),
		ZeroOrMaxNodeScaling:             own.ZeroOrMaxNodeScaling,
		IgnoreDaemonSetsUtilization:      own.IgnoreDaemonSetsUtilization}, nil
}

// The protocol has no call for the rest.

func (g *group) AtomicIncreaseSize(context.Context, int) error {
	return cloudprovider.ErrNotImplemented
}
func (g *group) Delete(context.Context) error { return cloudprovider.ErrNotImplemented }

func (g *group) ForceDeleteNodes(context.Context, []*v1.Node) error {
	return cloudprovider.ErrNotImplemented
}

func (g *group) Create(context.Context) (cloudprovider.NodeGroup, error) {
	return nil, cloudprovider.ErrNotImplemented
}
