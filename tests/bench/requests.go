package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"oci-autoscaler-provider/tests/bench/pb"
)

// countRequests starts counting. Its result gives a server's requests to OCI since then, per hour.
func countRequests(servers []*server) (hourly func(*server) int) {
	start := time.Now()
	for _, s := range servers {
		s.requests.Store(0)
	}
	return func(s *server) int { return int(float64(s.requests.Load()) / time.Since(start).Hours()) }
}

// keepAsking calls ask for each server every ten seconds, as an autoscaler does, for the period.
func keepAsking(servers []*server, period time.Duration, ask func(index int)) *sync.WaitGroup {
	end := time.Now().Add(period)
	var asking sync.WaitGroup
	for i := range servers {
		asking.Go(func() {
			for ; time.Now().Before(end); time.Sleep(10 * time.Second) {
				ask(i)
			}
		})
	}
	return &asking
}

// endure measures the worst loop and the requests of an idle hour, with OCI healthy, slow and down.
func (b *bench) endure(kinds []string) {
	var servers, peers, healthy []*server
	for _, kind := range kinds {
		for _, condition := range []string{"healthy", "slow", "down"} {
			s := b.startOurs(b.startTenancy(kind, pools), false)
			s.awaitTemplates()
			s.name, servers = kind+", "+condition, append(servers, s)
			switch condition {
			case "slow":
				s.post("settings", object{"latency": "2s"})
			case "down":
				s.post("faults", []object{{"status": 500}})
			default:
				healthy = append(healthy, s)
			}
		}
		if *peerPath != "" {
			peer := b.startPeer(b.startTenancy(kind, pools))
			peer.awaitTemplates()
			peers = append(peers, peer)
		}
	}
	// It shows how much of a worst loop is the machine's.
	servers = append(servers, b.startFloors(servers[0].tenancy)[0])

	start := time.Now()
	hourly := countRequests(slices.Concat(servers, peers))
	// The peer is asked only what makes it call OCI: its other calls would disturb ours.
	stalls := make([]float64, len(peers))
	refreshing := keepAsking(peers, *duration, func(i int) {
		stalls[i] = max(stalls[i], seconds(func() { peers[i].awaitTemplates() }))
	})
	loops, _ := interleave(servers, func(int) bool { return time.Since(start) < *duration })
	refreshing.Wait()

	rows := [][]any{{"", "loops", "loop, s", "worst / median", "requests an hour"}}
	for _, s := range servers {
		rows = append(rows, []any{s.name, len(loops[s]), loops[s], slices.Max(loops[s]) / loops[s].median(), map[bool]any{false: hourly(s), true: ""}[s.constant]})
	}
	printTable(rows)
	for i, peer := range peers {
		fmt.Printf("peer, %s, healthy: worst Refresh and templates %.1f s, %d requests an hour\n", peer.kind, stalls[i], hourly(peer))
	}
	for _, s := range healthy {
		// The second comes just after the listing that showed the first, which is the worst case.
		var delays samples
		for _, pool := range s.pools[:2] {
			s.post("pools/"+pool, object{"size": nodesPerPool + 1})
			delays = append(delays, seconds(func() { await("the resize", func() bool { return s.target(pool) > nodesPerPool }) }))
		}
		fmt.Printf("%s: an outside resize shows within %.1f s\n", s.kind, slices.Max(delays))
	}
}

// idle counts the requests to OCI while nothing changes. It times nothing, so the machine may be busy.
func (b *bench) idle(kinds []string) {
	var servers []*server
	for _, kind := range kinds {
		servers = append(servers, b.startAsInstalled("as installed", b.startTenancy(kind, pools), usualLoad))
		if *peerPath != "" {
			servers = append(servers, b.startPeer(b.startTenancy(kind, pools)))
		}
	}
	ask := func(i int) {
		servers[i].awaitTemplates()
		must(servers[i].call("NodeGroups", &pb.NodeGroupsRequest{}, &pb.NodeGroupsResponse{}))
	}
	// Until the work of the start is over.
	keepAsking(servers, 90*time.Second, ask).Wait()
	hourly := countRequests(servers)
	keepAsking(servers, *duration, ask).Wait()
	rows := [][]any{{"", "", "requests an hour"}}
	for _, s := range servers {
		rows = append(rows, []any{s.kind, s.name, hourly(s)})
	}
	printTable(rows)
}
