package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// LAST_RELEASE names a checkout of the last release, in which scripts/build has run.
func TestAnUpgradeAndItsRollbackRetireNoPoolAndTouchNoNode(t *testing.T) {
	last := os.Getenv("LAST_RELEASE")
	if last == "" {
		t.Skip("LAST_RELEASE names no checkout")
	}
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "families.yaml")
		c.runKubelets(map[string]nodeKind{})
		values := valuesFile(t, object{"pools": nil, "learnTemplates": true, "expander": object{"enabled": true},
			"families": []object{{"name": "general", "base": nodePool("base"), "max": 20, "domains": []string{"AD-1", "AD-2"},
				"shapes": []string{"VM.Standard.E4.Flex"}, "sizes": []object{{"ocpus": 2, "memoryInGBs": 16}, {"ocpus": 8, "memoryInGBs": 96}}}},
			"oci":        object{"auth": "api-key", "secretName": c.credentialsSecret()},
			"config":     object{"ociEndpoint": c.url, "listInterval": "1s"},
			"autoscaler": object{"scanIntervalSeconds": 1, "extraArgs": hurry}})
		deploy := func(program string, helm ...string) *pod {
			c.helm(helm...)
			if c.provider != nil {
				c.autoscaler.kill()
				c.provider.kill()
			}
			p := c.placePod(release)
			container := p.Spec.InitContainers[0]
			c.provider = start(t, p.environment(container), program, p.localiseAll(container.Args)...)
			p.awaitProbes(container.StartupProbe, container.ReadinessProbe)
			p.runOwnAutoscaler(autoscaler)
			return p
		}
		// Each machine, with its pool and the last write to its Node.
		running := func() map[string]string {
			machines := map[string]string{}
			for pool := range c.state().Pools {
				for _, m := range c.live(pool) {
					var n struct {
						Metadata struct{ ResourceVersion string }
					}
					must(t, c.api("GET", "/api/v1/nodes/"+m.Name, nil, &n))
					machines[m.ID] = pool + " " + n.Metadata.ResourceVersion
				}
			}
			return machines
		}
		buy := func(name string) string {
			c.createPod(name, object{"memory": "60Gi"}, object{zone: "US-ASHBURN-AD-1"})
			return c.poolOfPod(name)
		}

		oldProgram := filepath.Join(last, "build/bin/oci-autoscaler-provider")
		deploy(oldProgram, "install", release, filepath.Join(last, "charts", release), values)
		c.createPod("small", object{"cpu": "3"}, object{zone: "US-ASHBURN-AD-2"})
		c.poolOfPod("small")
		pool := buy("first")
		c.awaitStored("allocatable")

		for index, step := range []struct {
			program string
			helm    []string
		}{{binary("oci-autoscaler-provider"), []string{"upgrade", release, chart, values}}, {oldProgram, []string{"rollback", release}}} {
			c.awaitLoops(5)
			before, pools := running(), len(c.state().Pools)
			p := deploy(step.program, step.helm...)
			c.awaitLoops(15)
			expect(t, "the machines after the "+step.helm[0], running(), before)
			// A retired pool could not grow.
			expect(t, "the pool that grew", buy(fmt.Sprint("next-", index)), pool)
			expect(t, "pools", len(c.state().Pools), pools)
			expectText(t, p.commandOf(step.program, "template", "general.e4-8x96-ad1", "--explain"), "allocatable +memory +\\S+ +Node")
			expect(t, "complaints", regexp.MustCompile(".*(retired|forbidden|templates.v1.json).*").FindString(c.provider.log()), "")
		}
	})
}
