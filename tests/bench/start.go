package main

// starts times each server alone, until it has served every template. The peer mostly waits for OCI,
// so it starts only once.
func (b *bench) starts(kinds []string) {
	for _, kind := range kinds {
		t := b.startTenancy(kind, pools)
		timed := func(s *server) float64 {
			defer s.stop()
			return s.awaitTemplates()
		}
		var times samples
		for range *rounds {
			times = append(times, timed(b.startAsInstalled("as installed", t, usualLoad)))
		}
		rows := [][]any{{kind, "start, s"}, {"as installed", times}}
		if *peerPath != "" {
			rows = append(rows, []any{"peer", timed(b.startPeer(t))})
		}
		printTable(rows)
		b.stopAll()
	}
}

// first times the first call about each of 3,000 Nodes, in ten pools and in one. Their provider ids
// are not spelled as OCI's, so each call also changes how its machine is listed.
func (b *bench) first(kinds []string) {
	const nodes = 3000
	for _, kind := range kinds {
		tenancies := []*tenancy{b.startSizedTenancy(kind, 10, nodes/10), b.startSizedTenancy(kind, 1, nodes)}
		times := make([]samples, len(tenancies))
		for range *rounds {
			var servers []*server
			for _, t := range tenancies {
				servers = append(servers, b.startOurs(t, false))
				servers[len(servers)-1].awaitTemplates()
			}
			elapsed := make([]float64, len(servers))
			for n := range nodes {
				for i, s := range servers {
					pool := s.pools[n%len(s.pools)]
					known := s.nodes[pool][n/len(s.pools)]
					node := s.node(pool, known.ProviderID, known.Name)
					node.ProviderID = "oci://" + node.ProviderID
					elapsed[i] += seconds(func() { s.groupFor(node, pool) })
				}
			}
			for i, s := range servers {
				times[i] = append(times[i], elapsed[i]*1e6/nodes)
				s.stop()
			}
		}
		printTable([][]any{{kind, "first call about a Node, µs"}, {"pools of 300", times[0]}, {"a pool of 3,000", times[1]}, {"ratio", times[1].over(times[0])}})
		b.stopAll()
	}
}
