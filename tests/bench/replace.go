package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// replace times the search for replacements among all the tenancy's Nodes, and weighs the pods.
func (b *bench) replace(kinds []string) {
	t := b.startTenancy(kinds[0], pools)
	rows := [][]any{{"", "pods", "search, s", "peak memory, MiB"}}
	for _, one := range []struct {
		name      string
		load      load
		olderThan string
	}{{"no pods", load{}, "never"}, {"full nodes", usualLoad, "never"}, {"full nodes", heaviestLoad, "never"},
		{"half-empty nodes", load{30, "130m"}, "never"}, {"every node too old", heaviestLoad, "1s"}} {
		settings := object{"defaults": object{"replace": object{"settleFor": "24h", "olderThan": one.olderThan}}}
		s := b.startBuild(one.name, filepath.Join(*binaries, "oci-autoscaler-provider"), t, false, "--v=1",
			"--kubeconfig="+b.startKubernetes(t, one.load), "--config="+writeFile(filepath.Join(t.folder, "replace.json"), got(json.Marshal(settings))))
		s.awaitTemplates()
		var searches samples
		await("the searches", func() bool {
			must(s.refresh())
			time.Sleep(time.Second)
			searches = nil
			for _, line := range regexp.MustCompile(`searched for replacements in (\S+)`).FindAllSubmatch(got(os.ReadFile(s.log)), -1) {
				searches = append(searches, got(time.ParseDuration(string(line[1]))).Seconds())
			}
			return len(searches) >= min(*rounds, 3)
		})
		rows = append(rows, []any{one.name, one.load.pods * pools * nodesPerPool, searches, fmt.Sprintf("%.0f", s.mebibytes("VmHWM"))})
		s.stop()
	}
	printTable(rows)
}
