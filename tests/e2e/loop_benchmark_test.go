package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

// BenchmarkAutoscalerLoop reports a real autoscaler's own timing of its loop, at 1,000 nodes.
func BenchmarkAutoscalerLoop(b *testing.B) {
	for _, autoscaler := range filepath.SplitList(os.Getenv("CLUSTER_AUTOSCALER_BINS")) {
		b.Run(filepath.Base(autoscaler), func(b *testing.B) {
			c := startCluster(b, "basic.yaml")
			var flags []string
			for i := range 20 {
				id := nodePool(fmt.Sprint("p", i))
				c.post("tenancy", object{"nodePools": []object{{"id": id, "name": fmt.Sprint("p", i), "nodeShape": "VM.Standard.E4.Flex", "size": 50}}})
				for _, m := range c.live(id) {
					must(b, c.api("POST", "/api/v1/nodes", publishedNode(onOKE).node(m), nil))
				}
				flags = append(flags, "--nodes=50:100:"+id)
			}
			address := fmt.Sprint("127.0.0.1:", nextPort())
			c.launchProvider(flags...)
			c.startAutoscaler(autoscaler, "--address="+address)

			// The mean of each batch of loops, from the autoscaler's histogram.
			read := func() (sum, count float64) {
				found := regexp.MustCompile(`function_duration_seconds_sum{function="main"} (\S+)\n.*_count{function="main"} (\S+)`).
					FindStringSubmatch(fetchText("http://" + address + "/metrics"))
				return got(strconv.ParseFloat(found[1], 64)), got(strconv.ParseFloat(found[2], 64))
			}
			var loops []float64
			for range 7 {
				sumBefore, countBefore := read()
				c.awaitLoops(2)
				sum, count := read()
				loops = append(loops, (sum-sumBefore)/(count-countBefore))
			}
			slices.Sort(loops)
			b.ReportMetric(0, "ns/op")
			for unit, seconds := range map[string]float64{"s/least": loops[0], "s/median": loops[3], "s/most": loops[6]} {
				b.ReportMetric(seconds, unit)
			}
		})
	}
}
