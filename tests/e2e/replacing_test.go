package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const replacementMark = "oci-autoscaler/replacement"

// soon is `replace: true` with a shorter wait.
func soon(more object) object {
	policy := object{"settleFor": "3s"}
	maps.Copy(policy, more)
	return policy
}

// installReplacing leaves the autoscaler's own clocks alone, so that it would remove no node by itself
// for ten minutes. Only its memory of a node that could not go is shortened.
func (c *cluster) installReplacing(autoscaler string, values object, flags ...string) *pod {
	if os.Getenv("UNHURRIED") == "" {
		flags = append(flags, "--unremovable-node-recheck-timeout=1s", "--node-delete-delay-after-taint=1s")
	}
	values["autoscaler"] = object{"extraArgs": flags}
	return c.plainInstall(autoscaler, values)
}

func (c *cluster) allLive() (machines []machine) {
	for id := range c.state().Pools {
		machines = append(machines, c.live(id)...)
	}
	return machines
}

func (c *cluster) allLaunches() (count int) {
	for _, pool := range c.state().Pools {
		count += len(pool.Machines)
	}
	return count
}

func (p *pod) awaitDone(count int) {
	p.t.Helper()
	for done := 1; done <= count; done++ {
		eventually(p.t, fmt.Sprint("replacement ", done), func() bool { return strings.Count(p.provider.log(), "has given way") >= done })
	}
}

// expectRest checks that nothing more is begun, and that nothing was given up or left marked.
func (p *pod) expectRest(begun int) {
	p.t.Helper()
	p.awaitLoops(8)
	expect(p.t, "replacements begun", strings.Count(p.provider.log(), "is to give way"), begun)
	expect(p.t, "replacements given up", regexp.MustCompile(".*is given up.*").FindAllString(p.provider.log(), -1), nil)
	expect(p.t, "a mark is left", strings.Contains(p.kubectl("get", "nodes", "--output=json"), replacementMark), false)
}

func TestReplacingUpgradesEveryNodeOfAFamilyWhileAnotherPoolGrows(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "families.yaml")
		other := c.addPool("other", 0, nil, sizedNode(16))
		c.runKubelets(nil)
		w := c.runWorkloads()
		w.deployDaemons("agent", object{"cpu": "200m"})
		p := c.installReplacing(autoscaler, object{"pools": []string{"0:100:" + other},
			"families": []object{{"name": "general", "base": nodePool("base"), "max": 10, "replace": soon(nil)}}})
		w.deploy("web", 6, object{"cpu": "1600m"}, object{"nodeSelector": object{"oci-autoscaler/family": "general"}})
		w.protect("web", 1)
		w.watch("web", 6)
		ofFamily := func() (machines []machine) {
			return slices.DeleteFunc(c.allLive(), func(m machine) bool { return slices.Contains(c.live(other), m) })
		}
		old := ofFamily()
		expect(t, "nodes at first", len(old), 3)

		c.post("pools/"+nodePool("base"), object{"fields": object{"kubernetesVersion": "v1.31.2"}})
		w.deploy("growing", 0, large, object{"nodeSelector": on("other")})
		for done := 1; done <= 3; done++ {
			w.scale("growing", done)
			eventually(t, fmt.Sprint("replacement ", done), func() bool {
				size := 0
				for _, pool := range c.state().Pools {
					if pool.Made != nil {
						size += pool.Size
					}
				}
				if size > 4 {
					t.Fatal("the family has", size, "nodes, and the budget is one")
				}
				return strings.Count(p.provider.log(), "has given way") >= done
			})
		}
		w.awaitReady("growing", 3)
		w.awaitReady("web", 6)
		p.expectRest(3)
		now := ofFamily()
		expect(t, "nodes at last", len(now), 3)
		expect(t, "an old node is left", slices.ContainsFunc(now, func(m machine) bool { return m.ID == old[0].ID || m.ID == old[1].ID || m.ID == old[2].ID }), false)
		expect(t, "launches in the family", c.machinesOf("general.e4-2x16-ad1"), [2]int{6, 3})
		started, fewest := w.counts("web")
		expect(t, "starts of the six pods", started, 12)
		expect(t, "the disruption budget held", fewest >= 5, true)
		expectText(t, fetchText(p.url(8087, "/metrics")), `replacements_total\{reason="outdated",outcome="done"\} 3\n`)
		expectText(t, c.kubectl("get", "events", "--all-namespaces"), "MoveBegun +node/", "MoveDraining +node/", "MoveDone +node/")
	})
}

func TestReplacingMergesHalfEmptyNodesAndShrinksALargeOne(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "families.yaml")
		c.runKubelets(nil)
		w := c.runWorkloads()
		family := func(name string, ocpus ...int) object {
			var sizes []object
			for _, count := range ocpus {
				sizes = append(sizes, object{"ocpus": count, "memoryInGBs": 8 * count})
			}
			return object{"name": name, "base": nodePool("base"), "max": 10, "sizes": sizes, "replace": soon(nil)}
		}
		p := c.installReplacing(autoscaler, object{"pools": nil, "families": []object{family("merged", 2, 4), family("shrunk", 2, 8)}})
		in := func(name string) object { return object{"nodeSelector": object{"oci-autoscaler/family": name}} }
		// One at a time, so that each gets a small node. Held there until all three run.
		w.deploy("half", 0, object{"cpu": "2100m"}, in("merged"))
		w.protect("half", 0)
		for count := 1; count <= 3; count++ {
			w.scale("half", count)
			w.awaitReady("half", count)
		}
		w.deploy("big", 1, object{"cpu": "12"}, in("shrunk"))
		w.awaitReady("big", 1)
		w.deploy("small", 1, object{"cpu": "3"}, in("shrunk"))
		w.awaitReady("small", 1)
		expect(t, "small nodes", c.machinesOf("merged.e4-2x16-ad1"), [2]int{3, 3})
		expect(t, "launches", c.allLaunches(), 4)

		c.kubectl("patch", "pdb", "half", "--patch", `{"spec":{"maxUnavailable":1}}`)
		w.watch("half", 3)
		w.scale("big", 0)
		p.awaitDone(2)
		expect(t, "nodes of the three pods", len(w.awaitReady("half", 3)), 1)
		w.awaitReady("small", 1)
		p.expectRest(2)
		for member, counts := range map[string][2]int{"merged.e4-2x16-ad1": {3, 0}, "merged.e4-4x32-ad1": {1, 1},
			"shrunk.e4-8x64-ad1": {1, 0}, "shrunk.e4-2x16-ad1": {1, 1}} {
			expect(t, "machines of "+member+", ever and now", c.machinesOf(member), counts)
		}
		started, fewest := w.counts("half")
		expect(t, "starts of the three pods", started, 6)
		expect(t, "the disruption budget held", fewest >= 2, true)
		// An OCPU of E4 with 8 GB costs 0.037 an hour.
		expectText(t, p.provider.log(), "which saves 0.074 an hour", "which saves 0.222 an hour")
		expectText(t, fetchText(p.url(8087, "/metrics")), `replacement_hourly_saving 0.29[56]`)
	})
}

func TestReplacingADeadNodeInAFullPoolButNoNodeThatCannotBeDrained(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		if builtFor(autoscaler) < "v1.35" {
			t.Skip("it takes a dead Node for a starting one until that is 15 minutes old")
		}
		c := startCluster(t, "gpus.yaml")
		dying, kept := c.addPool("dying", 1, nil, sizedNode(16)), c.addPool("kept", 2, nil, sizedNode(16))
		c.runKubelets(nil)
		w := c.runWorkloads()
		w.deployDaemons("agent", object{"cpu": "200m"})
		w.deploy("victim", 1, large, object{"nodeSelector": on("dying"), "tolerations": []object{
			{"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 15}}})
		w.deploy("pinned", 1, large, object{"nodeSelector": on("kept"), "annotations": object{"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}})
		w.deploy("guarded", 1, large, object{"nodeSelector": on("kept")})
		w.protect("guarded", 0)
		for _, app := range []string{"victim", "pinned", "guarded"} {
			w.awaitReady(app, 1)
		}
		p := c.installReplacing(autoscaler, object{"pools": []string{"1:1:" + dying, "0:5:" + kept},
			"config": object{"defaults": object{"replace": soon(object{"unhealthyFor": "3s"})},
				// The Nodes are new, and would count as starting for most of this time.
				"pools": []object{{"name": "dying", "options": object{"maxNodeProvisionTime": "30s"}}}}})
		c.post("pools/"+kept, object{"fields": object{"kubernetesVersion": "v1.34.9"}})
		dead := c.live(dying)[0]
		w.kill(dead.Name)

		p.awaitDone(1)
		expect(t, "the pod is on the dead node", w.awaitReady("victim", 1)[dead.Name], 0)
		p.provider.await(t, "cannot be replaced: the disruption budget default/guarded allows no eviction now")
		p.provider.await(t, "cannot be replaced: the pod default/pinned-\\w+ is annotated safe-to-evict: false")
		p.expectRest(1)
		c.awaitSize(dying, 1)
		expect(t, "launches for the dead node", c.launches(dying), 2)
		expect(t, "launches beside the pods that stay", c.launches(kept), 2)
		for _, command := range []string{"plan", "status"} {
			expectText(t, p.command(command), "Cannot be replaced:", "kept +outdated .*default/guarded allows no eviction")
		}
		expectText(t, p.command("check"), "ok +replacing")
	})
}

func TestReplacingGoesOnAfterADrainWhoseGroupTheProviderHasForgotten(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		const delay = "delay-deletion.cluster-autoscaler.kubernetes.io/test"
		c := startCluster(t, "gpus.yaml")
		pool := c.addPool("web", 2, object{"kubernetesVersion": "v1.33.1"}, sizedNode(16))
		c.runKubelets(nil)
		w := c.runWorkloads()
		w.deploy("web", 2, large, nil)
		w.watch("web", 2)
		p := c.installReplacing(autoscaler, object{"pools": []string{"2:3:" + pool},
			"config": object{"readLag": "2s", "defaults": object{"replace": soon(nil)}}})
		old := c.live(pool)
		c.kubectl("annotate", "nodes", "--all", delay+"=true")
		c.post("pools/"+pool, object{"fields": object{"kubernetesVersion": "v1.34.1"}})
		eventually(t, "the drain", func() bool {
			return strings.Contains(c.kubectl("get", "nodes", "--output=json"), "ToBeDeleted")
		})

		// Without its mark the node is shown in its pool again, like a new one that is being given back.
		c.provider.kill()
		c.kubectl("annotate", "nodes", "--all", replacementMark+"-")
		p.runProvider(p.Spec.InitContainers[0])
		p.awaitLoops(2)
		c.kubectl("annotate", "nodes", "--all", delay+"-")
		eventually(t, "the old nodes to go", func() bool {
			return !slices.ContainsFunc(c.live(pool), func(m machine) bool { return m.ID == old[0].ID || m.ID == old[1].ID })
		})
		w.awaitReady("web", 2)
		c.awaitSize(pool, 2)
		expect(t, "launches", c.launches(pool), 4)
	})
}

func TestReplacingOutlastsAKillAtEachStepAndUndoesWhatDoesNotTake(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		pool := c.addPool("web", 2, object{"kubernetesVersion": "v1.33.1"}, sizedNode(16))
		c.post("settings", object{"bootTime": "4s", "terminateTime": "3s"})
		c.runKubelets(nil)
		w := c.runWorkloads()
		w.deploy("web", 2, large, nil)
		w.protect("web", 1)
		w.watch("web", 2)
		values := func(replace any) object {
			return object{"pools": []string{"2:2:" + pool}, "config": object{"readLag": "2s", "defaults": object{"replace": replace}}}
		}
		// A deletion that a kill interrupts is refused once.
		p := c.installReplacing(autoscaler, values(soon(nil)), "--scale-down-delay-after-failure=2s")
		c.post("pools/"+pool, object{"fields": object{"kubernetesVersion": "v1.34.1"}})
		killWhen := func(what string, holds func() bool) {
			eventually(t, what, holds)
			c.provider.kill()
			p.runProvider(p.Spec.InitContainers[0])
		}
		nodesHave := func(text string) func() bool {
			return func() bool { return strings.Contains(c.kubectl("get", "nodes", "--output=json"), text) }
		}
		killWhen("the beginning", func() bool { return strings.Contains(p.provider.log(), "is to give way") })
		killWhen("the mark", nodesHave(replacementMark))
		killWhen("the purchase", func() bool { return c.launches(pool) == 3 })
		killWhen("the offer", func() bool {
			return strings.Contains(p.provider.log(), "is offered") || c.state().Pools[pool].Size == 2
		})
		killWhen("the second purchase", func() bool { return c.launches(pool) == 4 })
		old := c.state().Pools[pool].Machines[:2]
		gone := func() (count int) {
			for _, m := range old {
				if !slices.ContainsFunc(c.live(pool), func(live machine) bool { return live.ID == m.ID }) {
					count++
				}
			}
			return count
		}
		killWhen("the drain", func() bool { return gone() == 2 || gone() == 1 && nodesHave("ToBeDeleted")() })
		eventually(t, "the old nodes to go", func() bool { return gone() == 2 })
		w.awaitReady("web", 2)
		c.awaitSize(pool, 2)
		eventually(t, "the marks to go", func() bool { return !nodesHave(replacementMark)() })
		expect(t, "launches", c.launches(pool), 4)
		_, fewest := w.counts("web")
		expect(t, "the disruption budget held", fewest >= 1, true)

		// The pool goes back to what it was while the new machine boots.
		c.post("settings", object{"bootTime": "8s"})
		c.post("pools/"+pool, object{"fields": object{"kubernetesVersion": "v1.34.2"}})
		eventually(t, "the purchase", func() bool { return c.launches(pool) == 5 })
		stay := c.live(pool)[:2]
		c.post("pools/"+pool, object{"fields": object{"kubernetesVersion": "v1.34.1"}})
		p.provider.await(t, "is given up: the reason no longer holds")
		c.awaitSize(pool, 2)
		expect(t, "the machines that stay", c.live(pool), stay)
		eventually(t, "the marks to go", func() bool { return !nodesHave(replacementMark)() })
		expect(t, "launches", c.launches(pool), 5)
	})
}

func TestAPodMovesBackToPreemptibleCapacityExactlyOnce(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		const cheap, dear = "general.e4-2x16-ad1-preemptible", "general.e4-2x16-ad1"
		c := startCluster(t, "families.yaml")
		c.runKubelets(nil)
		w := c.runWorkloads()
		c.post("tenancy", object{"shortages": []object{{"shape": e4, "preemptible": true}}})
		p := c.installReplacing(autoscaler, object{"pools": nil, "config": object{"readLag": "2s"},
			"families": []object{{"name": "general", "base": nodePool("base"), "max": 10, "capacity": []string{"preemptible", "on-demand"}}},
			"moveBack": []object{{"family": "general", "waitAfterShortage": "10s"}}}, "--scale-down-delay-after-add=0s")
		expect(t, "the autoscaler enforces minimums", slices.Contains(p.Spec.Containers[0].Args, "--enforce-node-group-min-size"), false)
		w.deploy("batch", 1, object{"cpu": "3"}, object{"tolerations": []object{{"key": "oci.oraclecloud.com/oke-is-preemptible", "operator": "Exists"}}})
		w.awaitReady("batch", 1)
		w.deploy("fussy", 1, object{"cpu": "3"}, nil)
		w.awaitReady("fussy", 1)
		// Or OCI would fill them.
		eventually(t, "the failed slots to be given up", func() bool {
			size := 0
			for _, pool := range c.state().Pools {
				size += pool.Size
			}
			return size == 2
		})
		c.post("tenancy", object{"shortages": []object{}})
		p.awaitDone(1)
		w.awaitReady("batch", 1)
		p.awaitLoops(15)
		expect(t, "dear machines, ever and now", c.machinesOf(dear), [2]int{2, 1})
		expect(t, "cheap machines, ever and now", c.machinesOf(cheap), [2]int{1, 1})
		started, _ := w.counts("fussy")
		expect(t, "starts of the pod that does not tolerate preemption", started, 1)
	})
}
