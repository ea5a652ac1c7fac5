package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

// startFamily installs the first example of the manual's page, with more values.
func startFamily(t *testing.T, autoscaler string, more ...string) *pod {
	values := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readFile("../../docs/families.md"))[1]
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

const cheapMember, dearMember = "general.e4-2x16-ad1-preemptible", "general.e4-2x16-ad1"

// fallBack has a pod land on an on-demand node, and then ends the shortage. Like a ReplicaSet's
// controller, it replaces the pod when that is evicted.
func fallBack(t *testing.T, autoscaler, timeout string, evictions int) *pod {
	p := startFamily(t, autoscaler, `--set-json=moveBack=[{"family": "general", "waitAfterShortage": "15s", "timeout": "`+timeout+`"}]`, "--set=config.readLag=2s",
		`--set-json=autoscaler.extraArgs=["--initial-node-group-backoff-duration=5s", "`+strings.Join(hurry, `", "`)+`"]`)
	p.post("tenancy", object{"shortages": []object{{"shape": e4, "preemptible": true}, {"shape": e5, "preemptible": true}}})
	labels := object{"app": "web"}
	const budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
	must(t, p.api("POST", budgets, object{"metadata": object{"name": "web"}, "spec": object{"maxUnavailable": evictions, "selector": object{"matchLabels": labels}}}, nil))
	must(t, p.api("PATCH", budgets+"/web/status", object{"status": object{"observedGeneration": 1, "disruptionsAllowed": evictions,
		"currentHealthy": 1, "desiredHealthy": 1 - evictions, "expectedPods": 1}}, nil))
	spec := object{"terminationGracePeriodSeconds": 0, "tolerations": []object{{"key": "oci.oraclecloud.com/oke-is-preemptible", "operator": "Exists"}},
		"nodeSelector": object{zone: "US-ASHBURN-AD-1", "kubernetes.io/arch": "amd64"},
		"containers":   []object{{"name": "main", "image": "none", "resources": object{"requests": object{"cpu": "3"}}}}}
	var owner struct{ Metadata struct{ UID string } }
	must(t, p.api("POST", "/apis/apps/v1/namespaces/default/replicasets", object{"metadata": object{"name": "web"},
		"spec": object{"selector": object{"matchLabels": labels}, "template": object{"metadata": object{"labels": labels}, "spec": spec}}}, &owner))
	manifest := object{"spec": spec, "metadata": object{"name": "web", "labels": labels,
		"ownerReferences": []object{{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": owner.Metadata.UID, "controller": true}}}}
	stopped := make(chan bool)
	go func() {
		defer close(stopped)
		for ; t.Context().Err() == nil; time.Sleep(300 * time.Millisecond) {
			var pod struct {
				Metadata struct{ DeletionTimestamp string }
			}
			if p.api("GET", pods+"/web", nil, &pod) != nil {
				_ = p.api("POST", pods, manifest, nil)
			} else if pod.Metadata.DeletionTimestamp != "" {
				// No kubelet confirms that it has stopped.
				_ = p.api("DELETE", pods+"/web?gracePeriodSeconds=0", nil, nil)
			}
		}
	}()
	t.Cleanup(func() { <-stopped })
	expect(t, "member of the pod", p.memberOfPod("web"), dearMember)
	// The API server lets a pod that is not running be evicted whatever its budget.
	must(t, p.api("PATCH", pods+"/web/status", object{"status": object{"phase": "Running", "conditions": []object{{"type": "Ready", "status": "True"}}}}, nil))
	// Or OCI would fill them.
	eventually(t, "the failed slots to be given up", func() bool {
		size := 0
		for _, pool := range p.state().Pools {
			size += pool.Size
		}
		return size == 1
	})
	p.post("tenancy", object{"shortages": []object{}})
	return p
}

// endOfMove waits for the first move to end, and returns what the provider says of it.
func (p *pod) endOfMove() string {
	p.t.Helper()
	return p.provider.await(p.t, `(a node has given way.*|the move to \S+ is given up.*)\n`)
}

func TestAPodMovesBackToPreemptibleCapacityExactlyOnce(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		p := fallBack(t, autoscaler, "2m", 1)
		if end := p.endOfMove(); !strings.Contains(end, "has given way") {
			t.Fatal(end)
		}
		eventually(t, "the pod to move", func() bool { return p.memberOfPod("web") == cheapMember })
		p.awaitLoops(15)
		expect(t, "dear machines, ever and now", p.machinesOf(dearMember), [2]int{1, 0})
		expect(t, "cheap machines, ever and now", p.machinesOf(cheapMember), [2]int{1, 1})
		expect(t, "moves", strings.Count(p.provider.log(), "is to give way"), 1)
	})
}

func TestAPodWhoseBudgetForbidsEvictionStaysAndTheExtraNodeGoes(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		p := fallBack(t, autoscaler, "25s", 0)
		if end := p.endOfMove(); !strings.Contains(end, "no node was drained in time") {
			t.Fatal(end)
		}
		// Or the pod stayed for some other reason.
		expect(t, "the autoscaler met the budget", strings.Contains(p.autoscaler.log(), "not enough pod disruption budget"), true)
		eventually(t, "the extra node to go", func() bool { return p.machinesOf(cheapMember) == [2]int{1, 0} })
		expect(t, "member of the pod", p.memberOfPod("web"), dearMember)
		expect(t, "dear machines, ever and now", p.machinesOf(dearMember), [2]int{1, 1})
	})
}
