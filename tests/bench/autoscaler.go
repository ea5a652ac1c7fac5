package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"oci-autoscaler-provider/tests/bench/pb"
)

// The autoscaler's calls, one at a time.

var defaults = &pb.NodeGroupAutoscalingOptions{ScaleDownUtilizationThreshold: 0.5, ScaleDownGpuUtilizationThreshold: 0.5,
	ScaleDownUnneededDuration: durationpb.New(10 * time.Minute), ScaleDownUnreadyDuration: durationpb.New(20 * time.Minute),
	MaxNodeProvisionDuration: durationpb.New(25 * time.Minute)}

// The deadline is far above the autoscaler's five seconds, so that a stall is measured whole.
func (s *server) call(method string, request, reply any) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	return s.connection.Invoke(ctx, "/clusterautoscaler.cloudprovider.v1.externalgrpc.CloudProvider/"+method, request, reply)
}

func (s *server) refresh() error {
	return s.call("Refresh", &pb.RefreshRequest{}, &pb.RefreshResponse{})
}

func (s *server) template(pool string) error {
	return s.call("NodeGroupTemplateNodeInfo", &pb.NodeGroupTemplateNodeInfoRequest{Id: pool}, &pb.NodeGroupTemplateNodeInfoResponse{})
}

func (s *server) target(pool string) int {
	var reply pb.NodeGroupTargetSizeResponse
	must(s.call("NodeGroupTargetSize", &pb.NodeGroupTargetSizeRequest{Id: pool}, &reply))
	return int(reply.TargetSize)
}

func (s *server) increase(pool string) error {
	return s.call("NodeGroupIncreaseSize", &pb.NodeGroupIncreaseSizeRequest{Id: pool, Delta: 1}, &pb.NodeGroupIncreaseSizeResponse{})
}

// awaitTemplates returns the seconds from the process's start until it has served every template.
func (s *server) awaitTemplates() float64 {
	await("a first refresh", func() bool { return s.refresh() == nil })
	for _, pool := range s.pools {
		must(s.template(pool))
	}
	return time.Since(s.started).Seconds()
}

func (s *server) callsPerLoop() int { return 2 + len(s.pools)*(4+3*nodesPerPool) }

const slicesPerLoop = 20

// loopSlice makes its share of one loop's calls.
func (s *server) loopSlice(slice int) {
	if slice == 0 {
		must(s.refresh())
		var listed pb.NodeGroupsResponse
		must(s.call("NodeGroups", &pb.NodeGroupsRequest{}, &listed))
		s.members = nil
		for _, group := range listed.NodeGroups {
			if s.nodes[group.Id] == nil {
				s.members = append(s.members, group.Id)
			}
		}
	}
	share := func(all []string) []string {
		return all[slice*len(all)/slicesPerLoop : (slice+1)*len(all)/slicesPerLoop]
	}
	for _, pool := range slices.Concat(share(s.pools), share(s.members)) {
		must(s.template(pool))
		for range 3 {
			s.target(pool)
		}
		for _, node := range s.nodes[pool] {
			s.askAbout(node, pool)
		}
	}
}

func (s *server) groupFor(node *pb.ExternalGrpcNode, pool string) {
	var reply pb.NodeGroupForNodeResponse
	must(s.call("NodeGroupForNode", &pb.NodeGroupForNodeRequest{Node: node}, &reply))
	if !s.constant && reply.NodeGroup.GetId() != pool {
		panic(fmt.Sprintf("%s puts %s in %q", s.name, node.ProviderID, reply.NodeGroup.GetId()))
	}
}

func (s *server) askAbout(node *pb.ExternalGrpcNode, pool string) {
	s.groupFor(node, pool)
	for range 2 {
		err := s.call("NodeGroupGetOptions", &pb.NodeGroupAutoscalingOptionsRequest{Id: pool, Defaults: defaults}, &pb.NodeGroupAutoscalingOptionsResponse{})
		if status.Code(err) != codes.Unimplemented {
			must(err)
		}
	}
}

// replaceOldest grows the pool by one and deletes its oldest machine, presenting every node first.
func (s *server) replaceOldest(pool string) {
	var listed pb.NodeGroupNodesResponse
	must(s.call("NodeGroupNodes", &pb.NodeGroupNodesRequest{Id: pool}, &listed))
	var running []*pb.ExternalGrpcNode
	for _, instance := range listed.Instances {
		if instance.Status.InstanceState == pb.InstanceStatus_instanceRunning {
			running = append(running, s.node(pool, instance.Id, instance.Id))
			s.askAbout(running[len(running)-1], pool)
		}
	}
	must(s.increase(pool))
	must(s.call("NodeGroupDeleteNodes", &pb.NodeGroupDeleteNodesRequest{Id: pool, Nodes: running[:1]}, &pb.NodeGroupDeleteNodesResponse{}))
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}
