package e2e

import (
	"fmt"
	"testing"
)

// Each pool has two nodes that are a quarter full, which the autoscaler's own thresholds would merge.
// Only the GPU threshold counts for a node with GPUs, and only the other for one without.
func TestAPoolsOwnThresholdKeepsItsNodesFromBeingDrained(t *testing.T) {
	const cpuThreshold, gpuThreshold = "scaleDownUtilizationThreshold", "scaleDownGpuUtilizationThreshold"
	cases := []struct {
		name, option string
		gpus, left   int
	}{{"cpu-kept", cpuThreshold, 0, 2}, {"cpu-merged", gpuThreshold, 0, 1}, {"gpu-kept", gpuThreshold, 4, 2}, {"gpu-merged", cpuThreshold, 4, 1}}
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		kinds, config := map[string]nodeKind{}, "pools:\n"
		var flags []string
		for _, pool := range cases {
			shape, kind := e5, publishedNode(object{"pool": pool.name})
			if pool.gpus > 0 {
				shape, kind = "BM.GPU.L40S.4", gpuNode("", object{"pool": pool.name, accelerator: "L40S"}, object{"nvidia.com/gpu": pool.gpus})
			}
			c.post("tenancy", object{"nodePools": []object{{"id": nodePool(pool.name), "name": pool.name, "nodeShape": shape, "size": 2}}})
			kinds[nodePool(pool.name)] = kind
			flags = append(flags, "--nodes=0:2:"+nodePool(pool.name))
			config += fmt.Sprintf("- {name: %s, options: {%s: 0.1}}\n", pool.name, pool.option)
		}
		c.runKubelets(kinds)
		for _, pool := range cases {
			c.awaitSize(nodePool(pool.name), 2)
			for _, m := range c.live(nodePool(pool.name)) {
				c.node(m.Name)
				must(t, c.api("POST", pods, object{
					"metadata": object{"name": m.Name, "annotations": object{"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}},
					"spec": object{"terminationGracePeriodSeconds": 0, "nodeName": m.Name, "nodeSelector": object{"pool": pool.name},
						"containers": []object{{"name": "main", "image": "none",
							"resources": object{"limits": object{"cpu": 4, "nvidia.com/gpu": pool.gpus / 4}}}}}}, nil))
			}
		}
		c.launchProvider(append(flags, "--config="+writeFile(t, "config.yaml", config))...)
		c.startAutoscaler(autoscaler, "--max-drain-parallelism=4")

		eventually(t, "two nodes to go", func() bool {
			left := 0
			for pool := range kinds {
				left += len(c.live(pool))
			}
			return left <= 6
		})
		c.awaitLoops(5)
		for _, pool := range cases {
			expect(t, "machines of "+pool.name, len(c.live(nodePool(pool.name))), pool.left)
		}
	})
}
