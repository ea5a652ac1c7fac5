package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// What the README's command gives, with no switch set.

// plainInstall runs the README's command, with only what ties it to the simulator added. It makes the
// loops and listings faster too, unless UNHURRIED is set. Nothing is ever idle for long enough to go.
func (c *cluster) plainInstall(autoscaler string, values object, withoutFlags ...string) *pod {
	var pools []object
	for id := range c.state().Pools {
		pools = append(pools, object{"ocid": id, "min": 0, "max": 10})
	}
	all := object{"pools": pools, "oci": object{"auth": "api-key", "secretName": c.credentialsSecret()}}
	maps.Copy(all, values)
	ties := object{"config": object{"ociEndpoint": c.url}}
	if os.Getenv("UNHURRIED") == "" {
		ties = object{"config": object{"ociEndpoint": c.url, "listInterval": "1s"}, "autoscaler": object{"scanIntervalSeconds": 1}}
	}
	c.helm("install", release, chart, valuesFile(c.t, all), "--values="+writeFile(c.t, "ties.json", string(got(json.Marshal(ties)))))
	p := c.placePod(release)
	// The log is how loops are counted.
	arguments := &p.Spec.Containers[0].Args
	*arguments = append(slices.DeleteFunc(*arguments, func(flag string) bool { return slices.Contains(withoutFlags, flag) }), "--v=4")
	p.run(autoscaler)
	return p
}

// addPool gives its Nodes the label pool=name, by which on(name) selects it.
func (c *cluster) addPool(name string, size int, fields object, kind nodeKind) string {
	pool := object{"id": nodePool(name), "name": name, "size": size, "nodeShape": e5, "nodeShapeConfig": object{"ocpus": 8, "memoryInGBs": 32}}
	maps.Copy(pool, fields)
	labels := []object{{"key": "pool", "value": name}}
	if card, has := kind.labels[accelerator]; has {
		labels = append(labels, object{"key": accelerator, "value": card})
	}
	pool["initialNodeLabels"] = labels
	c.post("tenancy", object{"nodePools": []object{pool}})
	c.setKind(name, kind)
	return nodePool(name)
}

func (c *cluster) setKind(name string, kind nodeKind) {
	labels := on(name)
	maps.Copy(labels, kind.labels)
	kind.labels = labels
	c.changeKind(nodePool(name), kind)
}

func on(pool string) object { return object{"pool": pool} }

// empty takes a pool's machines away, as a scale-down would after ten minutes.
func (c *cluster) empty(pool string) {
	for _, m := range c.live(pool) {
		c.post("pools/"+pool, object{"remove": m.ID})
	}
	c.awaitSize(pool, 0)
}

func (c *cluster) setDevices(m machine, devices object) {
	c.node(m.Name)
	must(c.t, c.api("PATCH", "/api/v1/nodes/"+m.Name+"/status", object{"status": object{"capacity": devices, "allocatable": devices}}, nil))
}

func (p *pod) awaitMetric(name, pool string, value int) {
	p.t.Helper()
	series := regexp.MustCompile(fmt.Sprintf(`%s\{pool=%q.* %d\n`, name, pool, value))
	eventually(p.t, series.String(), func() bool { return series.MatchString(fetchText(p.url(8087, "/metrics"))) })
}

const keptCopiesExpire = "--node-info-cache-expire-time=1ms"

func TestByDefaultNewNodesAreSizedByThePoolAsItIsNow(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		ocpus := func(count int) object { return object{"nodeShapeConfig": object{"ocpus": count, "memoryInGBs": 32}} }
		shrunk, emptied := c.addPool("shrunk", 1, ocpus(8), sizedNode(16)), c.addPool("emptied", 1, ocpus(2), sizedNode(4))
		upgraded, full := c.addPool("upgraded", 1, object{"kubernetesVersion": "v1.33.1"}, sizedNode(16)), c.addPool("full", 1, ocpus(2), sizedNode(4))
		c.runKubelets(nil)
		c.createPod("busy", large, on("shrunk"))
		c.poolOfPod("busy")
		// With the autoscaler's own default, by which it keeps a copy for ten years.
		p := c.plainInstall(autoscaler, object{"pools": []string{"0:10:" + shrunk, "0:10:" + emptied, "0:10:" + upgraded, "1:1:" + full}}, keptCopiesExpire)
		for _, pool := range []string{shrunk, emptied, upgraded, full} {
			expect(t, "what was put on a running Node", len(c.node(c.live(pool)[0].Name).Metadata.Annotations), 0)
		}
		c.empty(emptied)
		for name, count := range map[string]int{"shrunk": 2, "emptied": 8, "full": 8} {
			c.setKind(name, sizedNode(2*count))
			c.post("pools/"+nodePool(name), object{"fields": ocpus(count)})
		}
		c.post("pools/"+upgraded, object{"fields": object{"kubernetesVersion": "v1.34.1"}})
		p.awaitMetric("outdated_machines", shrunk, 1)
		p.awaitMetric("outdated_machines", upgraded, 1)
		c.awaitLoops(1)
		for _, name := range []string{"shrunk", "emptied", "full"} {
			c.createPod(name, large, on(name))
		}
		c.createPod("full-too", large, on("full"))
		expect(t, "pool of the pod", c.poolOfPod("emptied"), emptied)
		c.awaitSize(full, 2)
		c.awaitLoops(5)
		expect(t, "launches of machines that are too small", c.launches(shrunk), 1)
		expect(t, "launches past the maximum", c.launches(full), 2)
		status := c.dataOf("configmaps", "cluster-autoscaler-status")["status"]
		expect(t, "a group for the larger Node", strings.Contains(status, shrunk+"-outdated"), true)
		expect(t, "a group for a Node that misleads nobody", strings.Contains(status, upgraded+"-outdated"), false)
	})
}

func TestByDefaultOnlyWhatNewNodesHaveBuysMachines(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		script := func(text string) object { return object{"nodeMetadata": object{"script": text}} }
		small := sizedNode(16)
		small.allocatable["memory"] = "20Gi"
		lessMemory, declared := c.addPool("less-memory", 0, script("a"), small), c.addPool("declared", 0, script("b"), sizedNode(16))
		tainted, twin := c.addPool("tainted", 2, nil, sizedNode(16)), c.addPool("twin", 0, nil, sizedNode(16))
		c.runKubelets(nil)
		p := c.plainInstall(autoscaler, object{"config": object{"pools": []object{{"name": "declared", "labels": object{"team": "shop"}}}}}, keptCopiesExpire)
		c.createPod("too-big", object{"memory": "24Gi"}, on("less-memory"))
		c.createPod("shop", object{"cpu": 1}, object{"team": "shop"})
		for _, m := range c.live(tainted) {
			c.kubectl("taint", "node", m.Name, "debug=on:NoSchedule")
		}
		c.awaitStored(`"laterTaints":["debug=on:NoSchedule"]`)
		c.awaitLoops(2)
		c.empty(tainted)
		for name, pool := range map[string]string{"tainted": tainted, "twin": twin} {
			c.createPod(name, large, on(name))
			expect(t, "pool of the pod", c.poolOfPod(name), pool)
		}
		p.provider.await(t, "lacks the label team=shop")
		c.awaitLoops(3)
		expect(t, "launches for a label that never comes", c.launches(declared), 1)
		expect(t, "launches for memory that is not there", c.launches(lessMemory), 1)
		expectText(t, p.command("template", "less-memory", "--explain"), "allocatable +memory +20Gi +Node")
		expectText(t, c.kubectl("get", "events", "--namespace="+namespace), "Grown")
	})
}

func TestByDefaultLateDevicesBuyNoSecondMachine(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		const vf = "nvidia.com/rdma-vf"
		h100 := func(name string) object {
			return object{"nodeShape": "BM.GPU.H100.8", "nodeShapeConfig": nil, "nodeMetadata": object{"script": name}}
		}
		labelled, cards := object{accelerator: "H100"}, object{"nvidia.com/gpu": 8}
		wanted := map[string]int{"unlabelled": 4, "rdma": 4, "option": 1}
		c.addPool("unlabelled", 0, h100("a"), gpuNode("nvidia.com", nil, nil))
		c.addPool("rdma", 0, h100("b"), gpuNode("nvidia.com", labelled, nil))
		// The idle node's own option is all that keeps it.
		option := c.addPool("option", 1, h100("c"), gpuNode("nvidia.com", labelled, cards))
		c.runKubelets(nil)
		c.setKind("option", gpuNode("nvidia.com", labelled, nil))
		idle := c.live(option)[0]
		c.kubectl("cordon", idle.Name)
		c.plainInstall(autoscaler, object{"config": object{"pools": []object{
			{"name": "rdma", "resources": object{vf: 16}}, {"name": "option", "options": object{"scaleDownUnneededTime": "1h"}}}}})
		for name, count := range wanted {
			resources := maps.Clone(cards)
			if name == "rdma" {
				resources[vf] = 16
			}
			for i := range count {
				c.createPod(fmt.Sprint(name, i), resources, on(name))
			}
		}
		wanted["option"]++
		expectLaunches := func(when string) {
			for name, count := range wanted {
				eventually(t, "the purchases", func() bool { return len(c.live(nodePool(name))) >= count })
			}
			c.awaitLoops(6)
			for name, count := range wanted {
				expect(t, "launches in "+name+" "+when, c.launches(nodePool(name)), count)
			}
		}
		expectLaunches("before the driver")
		for name := range wanted {
			for _, m := range c.live(nodePool(name)) {
				c.setDevices(m, cards)
			}
		}
		expectLaunches("before the network's plugin")
		for _, m := range c.live(nodePool("rdma")) {
			c.setDevices(m, object{vf: 16})
		}
		for _, pod := range []string{"unlabelled3", "rdma3", "option0"} {
			c.poolOfPod(pod)
		}
		expectLaunches("in all")
	})
}

func TestByDefaultNoGPUNodeMisleads(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		shape := func(name string) object { return object{"nodeShape": name, "nodeShapeConfig": nil} }
		old := func(kind nodeKind) nodeKind {
			kind.readyFor = time.Hour
			return kind
		}
		faulty := c.addPool("faulty", 1, shape("BM.GPU.H100.8"), old(gpuNode("nvidia.com", nil, object{"nvidia.com/gpu": 7})))
		renamed := c.addPool("renamed", 0, shape("VM.GPU.A10.1"), gpuNode("nvidia.com", object{accelerator: "A10"}, object{"nvidia.com/gpu.shared": 4}))
		shared := c.addPool("shared", 1, shape("BM.GPU.L40S.4"), old(gpuNode("nvidia.com", nil, object{"nvidia.com/gpu": 40})))
		c.runKubelets(nil)
		c.setKind("faulty", gpuNode("nvidia.com", nil, object{"nvidia.com/gpu": 8}))
		p := c.plainInstall(autoscaler, object{"config": object{"pools": []object{{"name": "shared", "gpu": object{"stack": "hami"}},
			{"name": "renamed", "gpu": object{"stack": "time-slicing", "replicas": 4, "rename": true}}}}}, keptCopiesExpire)
		c.createPod("eight", object{"nvidia.com/gpu": 8}, on("faulty"))
		c.createPod("renamed", object{"nvidia.com/gpu.shared": 1}, on("renamed"))
		for _, name := range []string{"first", "second"} {
			c.createPod(name, object{"nvidia.com/gpu": 1, "nvidia.com/gpumem": 150000}, on("shared"))
		}
		for pod, pool := range map[string]string{"eight": faulty, "first": shared, "second": shared} {
			expect(t, "pool of the pod", c.poolOfPod(pod), pool)
		}
		c.awaitLoops(3)
		for pool, count := range map[string]int{faulty: 2, shared: 2, renamed: 0} {
			expect(t, "launches in "+pool, c.launches(pool), count)
		}
		expectText(t, p.command("status"), `faulty .*1 Node\(s\) short of devices`, `renamed .*max is 0 for now \(gpu-label\)`)
	})
}

func TestByDefaultAPodThatIsBoundToAnyDomainOfAPoolWakesIt(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		var placements []object
		for domain := 1; domain <= 3; domain++ {
			placements = append(placements, object{"availabilityDomain": fmt.Sprint("Uocm:US-ASHBURN-AD-", domain), "subnetId": "s"})
		}
		kind := sizedNode(16)
		kind.zoned = true
		pool := c.addPool("wide", 0, object{"nodeConfigDetails": object{"placementConfigs": placements}}, kind)
		c.runKubelets(nil)
		p := c.plainInstall(autoscaler, object{"pools": []string{"0:10:" + pool}}, keptCopiesExpire)
		c.createPod("second", object{"cpu": 1}, object{zone: "US-ASHBURN-AD-2"})
		expect(t, "pool of the pod", c.poolOfPod("second"), pool)
		c.awaitLoops(4)
		// OCI fills the domains in turn.
		expect(t, "launches", c.launches(pool), 2)

		// The pool now has Nodes to copy, and this one is bound by its volume.
		manifest := writeFile(t, "volume.yaml", `---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi},
  local: {path: /data}, claimRef: {namespace: default, name: data}, nodeAffinity: {required: {nodeSelectorTerms: [
  {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [US-ASHBURN-AD-3]}]}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}},
  spec: {volumeName: data, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: third}, spec: {containers: [{name: main, image: none}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}`)
		expectText(t, succeed(t, []string{"OCI_CONFIG_FILE=" + c.configFile}, binary("oci-autoscaler-provider"), "why", "-f", manifest,
			"--nodes=0:10:"+pool, "--oci-endpoint="+c.url, "--kubeconfig="+c.kubeconfig), "can wake wide")
		c.kubectl("create", "--filename="+manifest)
		expect(t, "pool of the pod", c.poolOfPod("third"), pool)
		p.awaitLoops(4)
		expect(t, "launches", c.launches(pool), 3)
	})
}

func TestByDefaultAnAutoscalerThatRestartsBuysNothingAgain(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		p := c.plainInstall(autoscaler, nil)
		launches := func() int { return c.launches(computePool) + c.launches(okePool) }
		c.createPod("pod", large, nil)
		eventually(t, "the purchase", func() bool { return launches() == 1 })
		// No kubelet runs yet, so the machine takes as long as we like. Then the whole pod restarts, without
		// any Node in the cluster and with one.
		for restart := range 3 {
			c.autoscaler.kill()
			if restart == 2 {
				must(t, c.register(sizedNode(1), machine{ID: "stranger", Name: "stranger", Address: "192.0.2.1"}))
			}
			if restart > 0 {
				c.provider.kill()
				p.runProvider(p.Spec.InitContainers[0])
			}
			p.runOwnAutoscaler(autoscaler)
			c.awaitLoops(5)
			expect(t, "launches after a restart", launches(), 1)
		}
		c.createPod("another", large, nil)
		eventually(t, "the purchase for another pod", func() bool { return launches() == 2 })
		// The autoscaler takes a group that lacks more than three nodes for unhealthy.
		for i := range 6 {
			c.createPod(fmt.Sprint("more-", i), large, nil)
		}
		eventually(t, "the purchase for six more", func() bool { return launches() == 8 })
		c.autoscaler.kill()
		p.runOwnAutoscaler(autoscaler)
		c.awaitLoops(8)
		c.runKubelets(basicNodes)
		c.poolOfPod("pod")
		c.poolOfPod("another")
		expect(t, "launches in all", launches(), 8)
	})
}

func TestByDefaultArmIsOnlyForPodsThatAskForIt(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "families.yaml")
		c.runKubelets(nil)
		family := func(name string, multiArch bool) object {
			return object{"name": name, "base": nodePool("base"), "max": 10, "multiArch": multiArch, "shapes": []string{e4, "VM.Standard.A1.Flex"}}
		}
		p := c.plainInstall(autoscaler, object{"pools": nil, "families": []object{family("plain", false), family("either", true)}})
		const familyLabel = "oci-autoscaler/family"
		memory := object{"memory": "9Gi"}
		c.createPod("silent", memory, object{familyLabel: "plain"})
		expect(t, "member of a pod that names no architecture", c.memberOfPod("silent"), "plain.e4-2x16-ad1")
		c.createPod("asks", memory, object{familyLabel: "plain", "kubernetes.io/arch": "arm64"})
		c.createPod("allowed", memory, object{familyLabel: "either"})
		expect(t, "member of a pod that asks for Arm", c.memberOfPod("asks"), "plain.a1-2x16-ad1")
		expect(t, "member of a pod that may have either", c.memberOfPod("allowed"), "either.a1-2x16-ad1")

		// Not even when nothing else can launch.
		c.post("tenancy", object{"shortages": []object{{"shape": e4}}})
		c.createPod("waits", memory, object{familyLabel: "plain"})
		p.provider.await(t, "Out of host capacity")
		c.awaitLoops(5)
		expect(t, "Arm machines", c.machinesOf("plain.a1-2x16-ad1"), [2]int{1, 1})
	})
}

func TestWhatNeedsAPersonIsAProblemWithAMetric(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "gpus.yaml")
		unready := c.addPool("unready", 1, nil, sizedNode(16))
		lost := c.addPool("lost", 1, nil, sizedNode(16))
		must(t, c.register(sizedNodeOf("unready"), c.live(unready)[0]))
		// Another Node keeps the autoscaler at work.
		must(t, c.register(sizedNode(16), machine{ID: "stranger", Name: "stranger", Address: "192.0.2.1"}))
		p := c.plainInstall(autoscaler, object{"pools": []string{"1:5:" + unready, "1:5:" + lost},
			"config": object{"pools": []object{{"name": "lost", "options": object{"maxNodeProvisionTime": "10s"}}}}})
		must(t, c.api("PATCH", "/api/v1/nodes/"+c.live(unready)[0].Name+"/status", object{"status": object{"conditions": []object{
			{"type": "Ready", "status": "Unknown", "lastTransitionTime": time.Now().Add(time.Minute).UTC().Format(time.RFC3339)}}}}, nil))
		p.awaitMetric("unready_nodes", unready, 1)
		p.awaitMetric("unregistered_machines", lost, 1)
		expectText(t, p.command("status"), `unready .*1 Node\(s\) NotReady`, `lost .*1 machine\(s\) never joined`)
		expectText(t, p.check(p.Spec.InitContainers[0]), `unready +1 Node\(s\) NotReady`, "matches no Node")

		otherPod := &http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 6)}}).DialContext}}
		for path, status := range map[string]int{"/metrics": 200, "/healthz": 200, "/readyz": 200, "/status": 403} {
			response := got(otherPod.Get(p.url(8087, path)))
			must(t, response.Body.Close())
			expect(t, path+" for another pod", response.StatusCode, status)
		}
	})
}

func sizedNodeOf(pool string) nodeKind {
	kind := sizedNode(16)
	kind.labels = on(pool)
	return kind
}
