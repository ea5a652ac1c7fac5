package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
	"oci-autoscaler-provider/tests/bench/pb"
)

// pendingPods are each about 2 kB, as a small real one is.
func pendingPods(count int) (pods []*pb.Pod) {
	for i := range count {
		requests := map[string]*pb.Quantity{"cpu": {String_: new(fmt.Sprint(100+i, "m"))}, "memory": {String_: new("1Gi")}}
		pods = append(pods, &pb.Pod{
			Metadata: &pb.ObjectMeta{Name: new(fmt.Sprint("pod", i)), Annotations: map[string]string{"rest": strings.Repeat("x", 2000)}},
			Spec:     &pb.PodSpec{Containers: []*pb.Container{{Resources: &pb.ResourceRequirements{Requests: requests}}}}})
	}
	return pods
}

// decide times one choice among every pool for 100 pods: the price expander's calls, and ours.
func (b *bench) decide(kinds []string) {
	t := b.startTenancy(kinds[0], pools)
	s, expander := b.startWithOffers(t)
	s.awaitTemplates()
	pods, from, to := pendingPods(100), &timestamppb.Timestamp{}, &timestamppb.Timestamp{Seconds: 3600}

	byPrice := func() {
		for _, pool := range t.pools {
			must(s.call("PricingNodePrice", &pb.PricingNodePriceRequest{Node: &pb.ExternalGrpcNode{Name: "template-node-for-" + pool},
				StartTimestamp: from, EndTimestamp: to}, &pb.PricingNodePriceResponse{}))
			for _, pod := range pods {
				must(s.call("PricingPodPrice", &pb.PricingPodPriceRequest{PodBytes: got(proto.Marshal(pod)),
					StartTimestamp: from, EndTimestamp: to}, &pb.PricingPodPriceResponse{}))
			}
		}
	}
	byOurs := func() {
		var request pb.BestOptionsRequest
		for i, pool := range t.pools {
			option := &pb.Option{NodeGroupId: pool, NodeCount: int32(len(t.pools) - i)}
			for _, pod := range pods {
				option.PodBytes = append(option.PodBytes, got(proto.Marshal(pod)))
			}
			request.Options = append(request.Options, option)
		}
		var reply pb.BestOptionsResponse
		must(expander.Invoke(context.Background(), "/grpcplugin.Expander/BestOptions", &request, &reply))
		if len(reply.Options) != 1 || reply.Options[0].NodeGroupId != t.pools[len(t.pools)-1] {
			panic(fmt.Sprint("the expander chose ", reply.Options))
		}
	}
	var price, ours samples
	for range *rounds {
		price, ours = append(price, seconds(byPrice)), append(ours, seconds(byOurs))
	}
	printTable([][]any{{"", "one decision, ms"}, {"the price expander's calls", price.times(1000)}, {"our expander", ours.times(1000)}})
	fmt.Printf("ours takes %.1f%% of the time, and the provider's peak is %.0f MiB\n", 100*ours.median()/price.median(), s.mebibytes("VmHWM"))

	// Bursts of pods of 2.3 KB over 24 options, of which the last is past the expander's bound.
	pod := got(proto.Marshal(pods[0]))
	pod = protowire.AppendBytes(protowire.AppendTag(pod, 99, protowire.BytesType), make([]byte, max(0, 2300-len(pod))))
	rows := [][]any{{"pods", "request, MiB", "answer", "s", "the provider's peak so far, MiB"}}
	for _, count := range []int{2600, 4600, 12000} {
		var request pb.BestOptionsRequest
		for _, pool := range t.pools[:24] {
			request.Options = append(request.Options, &pb.Option{NodeGroupId: pool, NodeCount: 1, PodBytes: slices.Repeat([][]byte{pod}, count)})
		}
		var err error
		took := seconds(func() {
			err = expander.Invoke(context.Background(), "/grpcplugin.Expander/BestOptions", &request, &pb.BestOptionsResponse{})
		})
		rows = append(rows, []any{count, proto.Size(&request) >> 20, status.Code(err), fmt.Sprintf("%.1f", took), int(s.mebibytes("VmHWM"))})
	}
	printTable(rows)
}
