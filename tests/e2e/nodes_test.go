package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// The provider's patches to Nodes, against the real API server.

type node struct {
	Metadata struct{ Labels, Annotations map[string]string }
	Spec     struct {
		ProviderID string
		Taints     []struct{ Key string }
	}
	Status struct{ Allocatable map[string]string }
}

func (n node) tainted(key string) bool {
	return slices.ContainsFunc(n.Spec.Taints, func(taint struct{ Key string }) bool { return strings.HasSuffix(taint.Key, key) })
}

// node waits for the Node, since one that is missing would seem to lack every taint and label.
func (c *cluster) node(name string) (n node) {
	c.t.Helper()
	eventually(c.t, "the Node "+name, func() bool { return c.api("GET", "/api/v1/nodes/"+name, nil, &n) == nil })
	return n
}

func (c *cluster) patchMetadata(name string, metadata object) {
	must(c.t, c.api("PATCH", "/api/v1/nodes/"+name, object{"metadata": metadata}, nil))
}

// enterPod gives the provider what a pod has, with no more rights than the manual asks for.
func (c *cluster) enterPod() {
	const rbac = "/apis/rbac.authorization.k8s.io/v1/"
	name := object{"name": "provider"}
	must(c.t, c.api("POST", rbac+"clusterroles", object{"metadata": name, "rules": []object{
		{"apiGroups": []string{""}, "resources": []string{"nodes"}, "verbs": []string{"get", "list", "watch", "patch"}},
		{"apiGroups": []string{""}, "resources": []string{"nodes/status"}, "verbs": []string{"patch"}}}}, nil))
	must(c.t, c.api("POST", rbac+"clusterrolebindings", object{"metadata": name,
		"roleRef":  object{"kind": "ClusterRole", "name": "provider"},
		"subjects": []object{{"kind": "User", "name": "provider"}}}, nil))
	c.providerEnvironment = c.podEnvironment("provider-token")
}

func TestSelfManagedNodesAreMatchedByAddressAndMarked(t *testing.T) {
	const disabled, doNotDisrupt = "cluster-autoscaler.kubernetes.io/scale-down-disabled", "tensor-fusion.ai/do-not-disrupt"
	const terminating = "ignore-taint.cluster-autoscaler.kubernetes.io/oke-impending-node-termination"
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		c.post("tenancy", object{"instancePools": []object{
			{"id": instancePool("k3s"), "displayName": "k3s", "instanceConfigurationId": "ocid1.instanceconfiguration.oc1.iad.e5", "size": 1}}})
		c.post("pools/"+computePool, object{"size": 1})
		bare, k3s := publishedNode(object{doNotDisrupt: "true"}), publishedNode(object{doNotDisrupt: "true"})
		bare.renamed, bare.taints = true, []object{{"key": "mine", "effect": "PreferNoSchedule"}}
		k3s.renamed, k3s.providerID, k3s.annotations = true, "k3s://{name}", object{disabled: "true"}
		c.runKubelets(map[string]nodeKind{computePool: bare, instancePool("k3s"): k3s})
		c.awaitSize(computePool, 1)
		first, second := c.live(computePool)[0], c.live(instancePool("k3s"))[0]
		a, b := bare.nodeName(first), k3s.nodeName(second)
		must(t, c.register(bare, machine{ID: "stranger", Address: "192.0.2.1"}))

		c.post("faults", []object{{"operation": "DetachInstancePoolInstance", "status": 409, "code": "IncorrectState"}})
		c.enterPod()
		c.startProvider("--in-cluster", "--list-interval=1s")
		c.startAutoscaler(autoscaler)

		eventually(t, "both matches", func() bool {
			return c.node(a).Spec.ProviderID == "oci://"+first.ID && c.node(b).Metadata.Annotations["oci.oraclecloud.com/instance-id"] == second.ID
		})
		expect(t, "zone", c.node(a).Metadata.Labels["topology.kubernetes.io/zone"], "US-ASHBURN-AD-1")
		expect(t, "pool", c.node(a).Metadata.Annotations["oci.oraclecloud.com/instancepool-id"], computePool)
		expect(t, "k3s's own provider id", c.node(b).Spec.ProviderID, "k3s://"+b)
		c.awaitLoops(6)
		expect(t, "protected", c.node(a).Metadata.Annotations[disabled], "true")
		expect(t, "idle but protected, so untainted", c.node(a).tainted(terminating), false)
		expect(t, "a stranger's provider id", c.node("host-192-0-2-1").Spec.ProviderID, "")

		for _, name := range []string{a, b} {
			c.patchMetadata(name, object{"labels": object{doNotDisrupt: nil}})
		}
		eventually(t, "the taint of an accepted deletion", func() bool { return c.node(a).tainted(terminating) })
		expect(t, "its own taint", c.node(a).tainted("mine"), true)
		expect(t, "someone else's annotation", c.node(b).Metadata.Annotations[disabled], "true")

		// A paused provider that knows nothing of that deletion still takes the taint back.
		c.provider.kill()
		c.startProvider("--in-cluster", "--paused")
		eventually(t, "the taint to go in a pause", func() bool { return !c.node(a).tainted(terminating) })
		c.provider.kill()
		c.startProvider("--in-cluster")
		c.autoscaler.kill()
		c.startAutoscaler(autoscaler)
		eventually(t, "the taint again", func() bool { return c.node(a).tainted(terminating) })

		// A new autoscaler drops the deletion, which OCI never took.
		c.autoscaler.kill()
		c.startAutoscaler(autoscaler, "--scale-down-unneeded-time=1h")
		eventually(t, "the taint to go", func() bool { return !c.node(a).tainted(terminating) })
		expect(t, "machines", len(c.live(computePool)), 1)
	})
}

func TestANodeWithAnUnknownKindOfProviderIDIsMatchedByAddressAndKeepsItsMachine(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		odd := publishedNode(nil)
		odd.renamed, odd.providerID = true, "talos://oracle/{name}"
		c.runKubelets(map[string]nodeKind{computePool: odd, okePool: odd})
		c.startProvider("--kubeconfig="+c.kubeconfig, "--patch-nodes=false", "--list-interval=1s")
		c.startAutoscaler(autoscaler, "--max-node-provision-time=15s")
		for pod, labels := range map[string]object{"a": onCompute, "b": onOKE} {
			odd.labels = labels
			pool := map[string]string{"a": computePool, "b": okePool}[pod]
			c.changeKind(pool, odd)
			c.createPod(pod, large, labels)
		}
		c.awaitSize(computePool, 1)
		c.awaitSize(okePool, 1)
		c.awaitLoops(25)
		for _, pool := range []string{computePool, okePool} {
			expect(t, "machines ever launched", len(c.state().Pools[pool].Machines), 1)
			expect(t, "machines left", len(c.live(pool)), 1)
		}
		// Only a Node that is in a group is ever scaled down.
		c.deletePod("a")
		c.deletePod("b")
		c.awaitSize(computePool, 0)
		c.awaitSize(okePool, 0)
	})
}

func TestAnOwedDeletionIsNotSentOnceItsNodeIsBackAtWork(t *testing.T) {
	const deletionTaint = "ToBeDeletedByClusterAutoscaler"
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		for pool := range basicNodes {
			c.post("pools/"+pool, object{"size": 1})
		}
		c.runKubelets(basicNodes)
		busy := func(operation string) object {
			return object{"operation": operation, "status": 409, "code": "IncorrectState"}
		}
		c.post("faults", []object{busy("DetachInstancePoolInstance"), busy("DeleteNode")})
		c.startProvider("--kubeconfig="+c.kubeconfig, "--patch-nodes=false", "--autoscaler-timeout=1h")
		c.startAutoscaler(autoscaler)
		for pool := range basicNodes {
			c.provider.await(t, pool+`: asked to delete 1 node\(s\): target 1 -> 0, with writes owed`)
		}
		// As an autoscaler does that never heard the OK.
		c.autoscaler.kill()
		for pool := range basicNodes {
			name := c.live(pool)[0].Name
			expect(t, "drained", c.node(name).tainted(deletionTaint), true)
			must(t, c.api("PATCH", "/api/v1/nodes/"+name, object{"spec": object{"taints": nil}}, nil))
		}
		c.post("faults", []object{})
		for pool := range basicNodes {
			c.provider.await(t, pool+`: keeping .* lacks the autoscaler's deletion taint`)
			expect(t, "machines", len(c.live(pool)), 1)
		}
	})
}

func TestAMachineStaysOutdatedThroughARestartByItsNodesStamp(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		c.post("pools/"+okePool, object{"fields": object{"initialNodeLabels": []object{{"key": "team", "value": "ml"}}}})
		c.runKubelets(map[string]nodeKind{okePool: publishedNode(object{instanceType: onOKE[instanceType], "team": "ml"})})
		c.startProvider("--kubeconfig=" + c.kubeconfig)
		c.startAutoscaler(autoscaler)
		c.createPod("a", large, onOKE)
		c.poolOfPod("a")
		eventually(t, "the stamp", func() bool {
			return c.node(c.live(okePool)[0].Name).Metadata.Annotations["oci-autoscaler/revision"] != ""
		})

		// Neither OCI nor the Node's labels can show that a label has been dropped.
		c.provider.kill()
		c.post("pools/"+okePool, object{"fields": object{"initialNodeLabels": []object{}}})
		metrics := fmt.Sprint("127.0.0.1:", nextPort())
		c.startProvider("--kubeconfig="+c.kubeconfig, "--metrics-address="+metrics)
		eventually(t, "the outdated machine", func() bool {
			return regexp.MustCompile(`pool_outdated_machines\{pool="` + okePool + `".* 1\n`).MatchString(fetchText("http://" + metrics + "/metrics"))
		})
	})
}

func TestSecondWaveOfHAMiPodsGrowsAPoolThatHasANode(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		pool := nodePool("hami")
		// Once the driver has loaded, HAMi adds shares of the cards and an inventory, here in its older
		// form and with less memory than the catalogue's.
		kind := gpuNode("nvidia.com", object{accelerator: "L40S"}, nil)
		inventory := ""
		for card := range 4 {
			inventory += fmt.Sprintf("GPU-%d,10,46000,100,NVIDIA-NVIDIA L40S,0,true,%d,hami-core:", card, card)
		}
		shares := object{"nvidia.com/gpu": "40"}
		kind.later = object{"metadata": object{"annotations": object{"hami.io/node-nvidia-register": inventory}},
			"status": object{"capacity": shares, "allocatable": shares}}
		// Old enough that the autoscaler copies it and ignores the template.
		kind.readyFor = 10 * time.Minute

		c := startCluster(t, "gpus.yaml")
		c.post("pools/"+pool, object{"size": 1})
		c.runKubelets(map[string]nodeKind{pool: kind})
		c.startProvider("--kubeconfig="+c.kubeconfig, "--list-interval=1s",
			"--config="+writeFile(t, "config.yaml", "pools: [{name: hami, gpu: {stack: hami, memoryFactor: 2, publish: true}}]"))
		wave := object{"nvidia.com/gpu": 1, "nvidia.com/gpumem": 60000}
		c.createPod("first", wave, nil)
		c.createPod("second", wave, nil)
		c.startAutoscaler(autoscaler, "--scale-down-unneeded-time=1h")

		name := c.live(pool)[0].Name
		// 4 × 46000 / 2, as the API server spells it.
		published := func() bool { return c.node(name).Status.Allocatable["nvidia.com/gpumem"] == "92k" }
		eventually(t, "the totals", published)
		expect(t, "cores", c.node(name).Status.Allocatable["nvidia.com/gpucores"], "400")
		expect(t, "pool of the first pod", c.poolOfPod("first"), pool)
		expect(t, "pool of the second pod", c.poolOfPod("second"), pool)
		expect(t, "launches", c.launches(pool), 2)

		// A kubelet that registers again zeroes them; the mock device plugin sets its own.
		changed := object{"nvidia.com/gpumem": "0", "nvidia.com/gpucores": "399"}
		must(t, c.api("PATCH", "/api/v1/nodes/"+name+"/status", object{"status": object{"capacity": changed, "allocatable": changed}}, nil))
		eventually(t, "the totals again", published)
		expect(t, "someone else's total", c.node(name).Status.Allocatable["nvidia.com/gpucores"], "399")
	})
}
