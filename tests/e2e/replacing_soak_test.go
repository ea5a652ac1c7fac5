package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"
)

// Upgrades, changes of load and kills at random, while OCI loses replies and its reads lag.
// SOAK_STEPS sets how many.
func TestReplacingSoak(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		steps, err := strconv.Atoi(os.Getenv("SOAK_STEPS"))
		if err != nil {
			steps = 12
		}
		c := startCluster(t, "families.yaml")
		c.runKubelets(nil)
		w := c.runWorkloads()
		const most = 6
		p := c.installReplacing(autoscaler, object{"pools": nil, "config": object{"readLag": "1500ms"},
			"families": []object{{"name": "general", "base": nodePool("base"), "max": most, "replace": soon(object{"budget": 2}),
				"sizes": []object{{"ocpus": 2, "memoryInGBs": 16}, {"ocpus": 4, "memoryInGBs": 32}}}}},
			"--scale-down-delay-after-add=0s", "--scale-down-delay-after-failure=2s", "--scale-down-unneeded-time=15s", "--initial-node-group-backoff-duration=5s")
		w.deploy("steady", 3, object{"cpu": "1200m"}, nil)
		w.protect("steady", 1)
		w.watch("steady", 3)
		w.deploy("varying", 0, object{"cpu": "2100m"}, nil)
		c.post("settings", object{"readLag": "300ms", "listLag": "1s"})
		c.post("faults", []object{{"mode": "lose-reply", "probability": 0.03}, {"status": 500, "probability": 0.03}})

		r := rand.New(rand.NewPCG(uint64(steps), 1))
		var outdated []machine
		upgrade := func(patch int) {
			outdated = c.allLive()
			c.post("pools/"+nodePool("base"), object{"fields": object{"kubernetesVersion": fmt.Sprint("v1.31.", patch)}})
		}
		upgrade(2)
		for step := range steps {
			switch r.IntN(6) {
			case 0:
				upgrade(3 + step)
			case 1, 2:
				w.scale("varying", r.IntN(3))
			case 3:
				c.provider.kill()
				p.runProvider(p.Spec.InitContainers[0])
			case 4:
				c.autoscaler.kill()
				p.runOwnAutoscaler(autoscaler)
			}
			for range 6 {
				time.Sleep(500 * time.Millisecond)
				size := 0
				for _, pool := range c.state().Pools {
					size += pool.Size
				}
				expect(t, "the family is within its maximum", size <= most, true)
			}
		}
		c.post("faults", []object{})
		w.scale("varying", 0)
		for left := len(outdated); left > 0; left-- {
			eventually(t, "an outdated node to go", func() bool {
				live := c.allLive()
				return len(slices.DeleteFunc(slices.Clone(outdated), func(m machine) bool {
					return !slices.ContainsFunc(live, func(other machine) bool { return other.ID == m.ID })
				})) < left
			})
		}
		eventually(t, "one node to hold the three pods", func() bool { return len(c.allLive()) == 1 })
		w.awaitReady("steady", 3)
		_, fewest := w.counts("steady")
		expect(t, "the disruption budget held", fewest >= 2, true)
	})
}
