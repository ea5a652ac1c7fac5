package e2e

import (
	"debug/buildinfo"
	"fmt"
	"maps"
	"strings"
	"testing"
)

const accelerator = "oci-autoscaler/accelerator"

// gpuNode has the published node's CPU and memory, which the pods here do not ask for, and the
// devices that its stack's own rules give.
func gpuNode(vendor string, labels, devices object) nodeKind {
	kind := publishedNode(labels)
	if vendor != "" {
		kind.taints = []object{{"key": vendor + "/gpu", "value": "present", "effect": "NoSchedule"}}
	}
	maps.Copy(kind.capacity, devices)
	maps.Copy(kind.allocatable, devices)
	return kind
}

func (c *cluster) launches(pool string) int { return len(c.state().Pools[pool].Machines) }

func TestEachPodWakesItsOwnPoolAndNoOther(t *testing.T) {
	a10 := object{"kubernetes.io/arch": "amd64", "nvidia.com/gpu.product": "NVIDIA-A10"}
	arm := object{"kubernetes.io/arch": "arm64"}
	h100, adopted := object{accelerator: "H100"}, object{"nvidia.com/gpu.present": "true"}
	cases := []struct {
		pool                string
		resources, selector object
		node                nodeKind
	}{
		{nodePool("a10"), object{"nvidia.com/gpu": 1}, a10,
			gpuNode("nvidia.com", object{accelerator: "A10", "nvidia.com/gpu.product": "NVIDIA-A10"}, object{"nvidia.com/gpu": 1})},
		{instancePool("arm"), object{"cpu": 3}, arm, gpuNode("", arm, object{"cpu": 4})},
		{nodePool("amd"), object{"amd.com/gpu": 8}, nil, gpuNode("amd.com", nil, object{"amd.com/gpu": 8})},
		{nodePool("mig"), object{"nvidia.com/mig-1g.5gb": 56}, nil, gpuNode("nvidia.com", nil, object{"nvidia.com/mig-1g.5gb": 8 * 7})},
		// With HAMi's mock device plugin, which advertises the totals.
		{nodePool("hami"), object{"nvidia.com/gpu": 1, "nvidia.com/gpumem": 40000, "nvidia.com/gpucores": 50}, nil,
			gpuNode("nvidia.com", object{accelerator: "L40S"},
				object{"nvidia.com/gpu": 4 * 10, "nvidia.com/gpumem": 4 * 46068, "nvidia.com/gpucores": 4 * 100})},
		{instancePool("biren"), object{"birentech.com/gpu": 8}, nil, gpuNode("", nil, object{"birentech.com/gpu": 8})},
		{nodePool("fusion"), object{"tensor-fusion.ai/index_a": 8}, adopted,
			gpuNode("nvidia.com", adopted, object{"tensor-fusion.ai/index_a": 36})},
		{instancePool("rdma"), object{"nvidia.com/gpu": 8, "nvidia.com/mlnxnics": 16}, h100,
			gpuNode("nvidia.com", h100, object{"nvidia.com/gpu": 8, "nvidia.com/mlnxnics": 16})},
	}
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		kinds := map[string]nodeKind{}
		for i, entry := range cases {
			kinds[entry.pool] = entry.node
			c.createPod(fmt.Sprint("pod-", i), entry.resources, entry.selector)
		}
		// Each a hair over what the published node can give.
		c.createPod("too-much-memory", object{"memory": "29508937Ki"}, onCompute)
		c.createPod("too-much-cpu", object{"cpu": "15784m"}, onCompute)
		c.runKubelets(kinds)
		c.startProvider()
		c.startAutoscaler(autoscaler)

		for i, entry := range cases {
			expect(t, "pool of the pod", c.poolOfPod(fmt.Sprint("pod-", i)), entry.pool)
		}
		c.awaitLoops(3)
		for pool := range c.state().Pools {
			_, wanted := kinds[pool]
			expect(t, "launches in "+pool, c.launches(pool), map[bool]int{true: 1}[wanted])
		}
	})
}

func TestPriceExpanderPicksTheCheaperPool(t *testing.T) {
	// At list prices E4 is the cheaper, and with the user's discount E5.
	for cheaper, catalog := range map[string]string{okePool: "", computePool: "prices: {Standard.E5: {ocpu: 0.02, gb: 0.001}}"} {
		t.Run(strings.Split(cheaper, ".")[1], func(t *testing.T) {
			forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
				c := startCluster(t, "basic.yaml")
				c.runKubelets(basicNodes)
				c.startProvider("--catalog=" + writeFile(t, "catalog.yaml", catalog))
				c.startAutoscaler(autoscaler, "--expander=price")
				c.createPod("pod", large, nil)
				expect(t, "pool of the pod", c.poolOfPod("pod"), cheaper)
			})
		})
	}
}

// builtFor returns the Kubernetes release that an autoscaler was built against, such as "v1.36.2".
func builtFor(autoscaler string) string {
	for _, module := range got(buildinfo.ReadFile(autoscaler)).Deps {
		if module.Path == "k8s.io/kubernetes" {
			return module.Version
		}
	}
	return ""
}

func TestWithoutKubernetesAccessALateGPUDriverBuysOneNodeAlsoWithAnOption(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		plain, withOption := nodePool("a10"), nodePool("hami")
		a10, l40s := object{accelerator: "A10"}, object{accelerator: "L40S"}
		c := startCluster(t, "gpus.yaml")
		c.createPod("plain", object{"nvidia.com/gpu": 1}, a10)
		c.createPod("with-option", object{"nvidia.com/gpu": 1}, l40s)
		c.runKubelets(map[string]nodeKind{plain: gpuNode("nvidia.com", a10, nil), withOption: gpuNode("nvidia.com", l40s, nil)})
		c.startProvider("--config=" + writeFile(t, "config.yaml", "pools: [{name: hami, options: {scaleDownUnneededTime: 1h}}]"))
		c.startAutoscaler(autoscaler)

		eventually(t, "both purchases", func() bool { return c.launches(plain) > 0 && c.launches(withOption) > 0 })
		c.awaitLoops(15)
		expect(t, "launches without options", c.launches(plain), 1)
		expect(t, "launches with an option", c.launches(withOption), 1)

		driver := object{"nvidia.com/gpu": "1"}
		for _, m := range append(c.live(plain), c.live(withOption)...) {
			must(t, c.api("PATCH", "/api/v1/nodes/"+m.Name+"/status", object{"status": object{"capacity": driver, "allocatable": driver}}, nil))
		}
		expect(t, "pool of the pod", c.poolOfPod("plain"), plain)
		c.deletePod("plain")
		c.deletePod("with-option")
		c.awaitSize(plain, 0)
		c.awaitLoops(5)
		expect(t, "idle machines that their option keeps", len(c.live(withOption)), 1)
	})
}
