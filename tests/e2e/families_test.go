package e2e

import (
	"regexp"
	"testing"
)

// startFamily installs the manual's example of a family with lists, with more values.
func startFamily(t *testing.T, autoscaler string, more ...string) *pod {
	values := regexp.MustCompile("(?s)## Lists.*?```yaml\n(.*?)```").FindStringSubmatch(readFile("../../docs/families.md"))[1]
	c := startCluster(t, "families.yaml")
	c.runKubelets(map[string]nodeKind{})
	return c.runValues(autoscaler, values, more...)
}

func (c *cluster) memberOfPod(name string) string {
	c.t.Helper()
	pool := c.poolOfPod(name)
	return c.state().Pools[pool].Made.FreeformTags["oci-autoscaler-member"]
}

// machinesOf counts those that were ever launched, and those that are left.
func (c *cluster) machinesOf(member string) (counts [2]int) {
	for id, pool := range c.state().Pools {
		if pool.Made != nil && pool.Made.FreeformTags["oci-autoscaler-member"] == member {
			counts[0], counts[1] = counts[0]+len(pool.Machines), counts[1]+len(c.live(id))
		}
	}
	return counts
}

func TestEachPodGetsTheCheapestMemberThatFits(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		p := startFamily(t, autoscaler)
		const arch, ad1, ad2 = "kubernetes.io/arch", "US-ASHBURN-AD-1", "US-ASHBURN-AD-2"
		used := map[string]bool{}
		// An OCPU of A1 costs 0.01, of E4 0.025 and of E5 0.03. These pods tolerate no preemptible node.
		for _, pod := range []struct {
			name, member        string
			resources, selector object
		}{
			{"zonal", `general\.e4-2x16-ad2`, object{"cpu": "3"}, object{zone: ad2}},
			{"arm", `general\.a1-2x16-ad[12]`, object{"cpu": "1"}, object{arch: "arm64"}},
			{"large", `general\.e4-8x96-ad[12]`, object{"memory": "60Gi"}, nil},
			{"large-x86", `general\.e4-8x96-ad1`, object{"memory": "60Gi"}, object{arch: "amd64", zone: ad1}},
		} {
			p.createPod(pod.name, pod.resources, pod.selector)
			member := p.memberOfPod(pod.name)
			expectText(t, member, "^"+pod.member+"$")
			used[member] = true
		}
		expect(t, "pools, with the base", len(p.state().Pools), len(used)+1)
	})
}
