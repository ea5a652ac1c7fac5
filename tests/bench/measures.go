package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// interleave runs loops in slices, each server in turn, so that the machine's moods fall on all
// alike. The first loop only warms up.
func interleave(servers []*server, more func(round int) bool) (loops, cpu map[*server]samples) {
	loops, cpu = map[*server]samples{}, map[*server]samples{}
	for round := -1; more(round); round++ {
		elapsed, cpuBefore := map[*server]float64{}, map[*server]float64{}
		for _, s := range servers {
			// A peer whose cache has expired stalls here, outside the warm loop.
			must(s.refresh())
		}
		for _, s := range servers {
			cpuBefore[s] = s.cpuSeconds()
		}
		for slice := range slicesPerLoop {
			for _, s := range servers {
				elapsed[s] += seconds(func() { s.loopSlice(slice) })
			}
		}
		for _, s := range servers {
			if round >= 0 {
				loops[s], cpu[s] = append(loops[s], elapsed[s]), append(cpu[s], s.cpuSeconds()-cpuBefore[s])
			}
		}
	}
	return loops, cpu
}

// warm measures the start, the warm loop, memory and a growth.
func (b *bench) warm(kinds []string) {
	var bars []bar
	for _, kind := range kinds {
		t := b.startTenancy(kind, pools)
		var servers []*server
		starts := map[*server]float64{}
		add := func(s *server) { servers, starts[s] = append(servers, s), s.awaitTemplates() }
		add(b.startOurs(t, false))
		add(b.startOurs(t, true))
		for _, other := range strings.Fields(strings.ReplaceAll(*others, ",", " ")) {
			add(b.startBuild(other, other, t, false))
		}
		if *peerPath != "" {
			add(b.startPeer(t))
		}
		servers = append(servers, b.startFloors(t)...)
		loops, cpu := interleave(servers, func(round int) bool { return round < *rounds })

		rows := [][]any{{kind, "loop, s", "CPU, s", "start, s", "peak MiB"}}
		for _, s := range servers {
			rows = append(rows, []any{s.name, loops[s], cpu[s], starts[s], s.mebibytes("VmHWM")})
			bars = append(bars, bar{kind, s.name, loops[s]})
		}
		printTable(rows)

		var growths samples
		for _, pool := range t.pools[:9] {
			growths = append(growths, seconds(func() { must(servers[0].increase(pool)) }))
		}
		fmt.Printf("IncreaseSize, s: %v\n\n", growths)
		b.stopAll()
	}
	if *chart != "" {
		writeFile(*chart, drawBars(bars))
	}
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
	for _, s := range slices.Concat(servers, peers) {
		s.requests.Store(0)
	}
	// The peer is asked only what makes it call OCI: its other calls would disturb ours.
	stalls := make([]float64, len(peers))
	var refreshing sync.WaitGroup
	for i, peer := range peers {
		refreshing.Go(func() {
			for ; time.Since(start) < *duration; time.Sleep(10 * time.Second) {
				stalls[i] = max(stalls[i], seconds(func() { peer.awaitTemplates() }))
			}
		})
	}
	loops, _ := interleave(servers, func(int) bool { return time.Since(start) < *duration })
	refreshing.Wait()
	hourly := func(s *server) int { return int(float64(s.requests.Load()) / time.Since(start).Hours()) }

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

// scale compares ten times the fleet with the usual one.
func (b *bench) scale(kinds []string) {
	for _, kind := range kinds {
		rows := [][]any{{kind, "per call, µs", "start, s", "requests to start", "peak MiB"}}
		var servers []*server
		for _, count := range []int{pools, 10 * pools} {
			s := b.startOurs(b.startTenancy(kind, count), false)
			servers = append(servers, s)
			rows = append(rows, []any{fmt.Sprint(count, " pools"), nil, s.awaitTemplates(), s.requests.Load(), nil})
		}
		loops, _ := interleave(servers, func(round int) bool { return round < 3 })
		for i, s := range servers {
			rows[i+1][1], rows[i+1][4] = loops[s].times(1e6/float64(s.callsPerLoop())), s.mebibytes("VmHWM")
		}
		printTable(rows)
		b.stopAll()
	}
}

// soak replaces a machine a second, and reports the memory.
func (b *bench) soak(kinds []string) {
	var servers []*server
	for _, kind := range kinds {
		servers = append(servers, b.startOurs(b.startTenancy(kind, pools), false))
		servers[len(servers)-1].awaitTemplates()
	}
	const readings = 10
	replaced := 0
	for reading := range readings {
		for end := time.Now().Add(*duration / readings); time.Now().Before(end); replaced++ {
			next := time.After(time.Second)
			for _, s := range servers {
				s.replaceOldest(s.pools[replaced%pools])
			}
			<-next
		}
		for _, s := range servers {
			fmt.Printf("%s after %v and %d machines: %.1f MiB\n", s.kind, *duration/readings*time.Duration(reading+1), replaced, s.mebibytes("VmRSS"))
		}
	}
}
