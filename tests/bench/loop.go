package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// interleave runs loops in slices, each server in turn, so that the machine's moods fall on all
// alike. The first loop only warms up.
func interleave(servers []*server, more func(round int) bool) (loops, cpu map[*server]samples) {
	loops, cpu = map[*server]samples{}, map[*server]samples{}
	for round := -1; more(round); round++ {
		elapsed, cpuBefore := map[*server]float64{}, map[*server]float64{}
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

// warm measures the warm loop, memory and a growth.
func (b *bench) warm(kinds []string) {
	var bars []bar
	for _, kind := range kinds {
		t := b.startTenancy(kind, pools)
		var servers []*server
		add := func(s *server) {
			s.awaitTemplates()
			servers = append(servers, s)
		}
		add(b.startAsInstalled("as installed", t, usualLoad))
		add(b.startAsInstalled("without pods", t, load{}))
		add(b.startBuild("without Kubernetes"+onSocket, filepath.Join(*binaries, "oci-autoscaler-provider"), t, false))
		add(b.startOurs(t, true))
		for _, other := range strings.Fields(strings.ReplaceAll(*others, ",", " ")) {
			add(b.startBuild(other, other, t, false))
		}
		var peer *server
		if *peerPath != "" {
			// Its cache must not expire, or a loop of the peer's would include calls to OCI.
			peer = b.startPeer(t, "OCI_REFRESH_INTERVAL=24h")
			add(peer)
		}
		servers = append(servers, b.startFloors(t)...)
		loops, cpu := interleave(servers, func(round int) bool { return round < *rounds })

		rows := [][]any{{kind, "loop, s", "CPU, s", "peak MiB", "loop / peer's", "CPU / peer's"}}
		for _, s := range servers {
			// A median of the CPU would leave out the work that only some rounds have.
			row := []any{s.name, loops[s], cpu[s].mean(), s.mebibytes("VmHWM")}
			if peer != nil {
				row = append(row, loops[s].over(loops[peer]), cpu[s].mean()/cpu[peer].mean())
			}
			rows = append(rows, row)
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
