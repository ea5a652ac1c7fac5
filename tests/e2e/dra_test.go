package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	draAPI       = "/apis/resource.k8s.io/v1"
	nvidiaDriver = "gpu.nvidia.com"
	standInLabel = "oci-autoscaler.node-restriction.kubernetes.io/stand-in"
)

var a10Pool, h100Pool = nodePool("a10"), nodePool("h100")

// As NVIDIA's driver has published them for real cards.
type card struct {
	count                                             int
	product, architecture, capability, driver, memory string
}

var (
	a10  = card{2, "NVIDIA A10", "Ampere", "8.6.0", "550.144.3", "23028Mi"}
	h100 = card{8, "NVIDIA H100 80GB HBM3", "Hopper", "9.0.0", "580.105.8", "81559Mi"}
)

// withDRA installs the manual's example, and makes the driver's DeviceClass.
func withDRA(t *testing.T, more []string, test func(t *testing.T, p *pod, autoscaler string)) {
	_, section, _ := strings.Cut(readFile("../../docs/gpus.md"), "\n## Dynamic Resource Allocation\n")
	values := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(section)[1]
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		if builtFor(autoscaler) < "v1.34" {
			t.Skip("autoscalers before 1.34 do not read resource.k8s.io/v1")
		}
		c := startCluster(t, "dra.yaml")
		kind := gpuNode("nvidia.com", nil, nil)
		c.changeKind(nodePool("made1"), gpuNode("nvidia.com", object{"oci-autoscaler/family": "gpus"}, nil))
		c.runKubelets(map[string]nodeKind{a10Pool: kind, h100Pool: kind})
		must(t, c.api("POST", draAPI+"/deviceclasses", object{"metadata": object{"name": nvidiaDriver}, "spec": object{"selectors": []object{
			{"cel": object{"expression": "device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'gpu'"}}}}}, nil))
		test(t, c.runValues(autoscaler, values, more...), autoscaler)
	})
}

// claim makes a pod with a claim of its own. In the selector, "card" stands for the card's attributes.
func (c *cluster) claim(name string, count int, selector string) {
	expression := strings.ReplaceAll(selector, "card.", "device.attributes['gpu.nvidia.com'].")
	c.createClaimingPod(name, object{"deviceClassName": nvidiaDriver, "count": count, "selectors": []object{{"cel": object{"expression": expression}}}}, nil)
}

func (c *cluster) createClaimingPod(name string, request, limits object) {
	must(c.t, c.api("POST", draAPI+"/namespaces/default/resourceclaims", object{"metadata": object{"name": name},
		"spec": object{"devices": object{"requests": []object{{"name": "gpu", "exactly": request}}}}}, nil))
	must(c.t, c.api("POST", pods, object{"metadata": object{"name": name}, "spec": object{"terminationGracePeriodSeconds": 0,
		"tolerations":    []object{{"key": "nvidia.com/gpu", "operator": "Exists"}},
		"resourceClaims": []object{{"name": "gpu", "resourceClaimName": name}},
		"containers":     []object{{"name": "main", "image": "none", "resources": object{"limits": limits, "claims": []object{{"name": "gpu"}}}}}}}, nil))
}

// allocatedFrom returns the device pool of the claim's first device, or nothing.
func (c *cluster) allocatedFrom(name string) string {
	var claim struct {
		Status struct {
			Allocation struct {
				Devices struct{ Results []struct{ Pool string } }
			}
		}
	}
	must(c.t, c.api("GET", draAPI+"/namespaces/default/resourceclaims/"+name, nil, &claim))
	for _, result := range claim.Status.Allocation.Devices.Results {
		return result.Pool
	}
	return ""
}

func (c *cluster) awaitNode(pool string) (name string) {
	eventually(c.t, "a Node of "+pool, func() bool {
		for _, m := range c.live(pool) {
			name = m.Name
		}
		return name != "" && c.node(name).Spec.ProviderID != ""
	})
	return name
}

func (c *cluster) startDriver(node string, cards card) {
	var devices []object
	for i := range cards.count {
		devices = append(devices, object{"name": fmt.Sprint("gpu-", i), "capacity": object{"memory": object{"value": cards.memory}},
			"attributes": object{"type": object{"string": "gpu"}, "productName": object{"string": cards.product}, "brand": object{"string": "Nvidia"},
				"architecture": object{"string": cards.architecture}, "cudaComputeCapability": object{"version": cards.capability},
				"driverVersion": object{"version": cards.driver}, "uuid": object{"string": fmt.Sprint("GPU-", node, i)}}})
	}
	c.publish(node, nvidiaDriver, devices)
}

func (c *cluster) publish(node, driver string, devices []object) {
	must(c.t, c.api("POST", draAPI+"/resourceslices", object{"metadata": object{"name": node}, "spec": object{"driver": driver, "nodeName": node,
		"pool": object{"name": node, "generation": 1, "resourceSliceCount": 1}, "devices": devices}}, nil))
}

// standIns returns the uid of each, by its group.
func (c *cluster) standIns() map[string]string {
	var list struct {
		Items []struct {
			Metadata struct {
				UID         string
				Annotations map[string]string
			}
		}
	}
	must(c.t, c.api("GET", draAPI+"/resourceslices?labelSelector=app.kubernetes.io/managed-by=oci-autoscaler-provider", nil, &list))
	uids := map[string]string{}
	for _, slice := range list.Items {
		uids[slice.Metadata.Annotations["oci-autoscaler/stand-in-for"]] = slice.Metadata.UID
	}
	return uids
}

func (c *cluster) awaitStandIns(groups ...string) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint("stand-ins for just ", groups), func() bool {
		found := c.standIns()
		return len(found) == len(groups) && !slices.ContainsFunc(groups, func(group string) bool { return found[group] == "" })
	})
}

func TestClaimsWakeThePoolWithTheirCardsAndNoOther(t *testing.T) {
	withDRA(t, nil, func(t *testing.T, p *pod, _ string) {
		p.awaitStandIns(a10Pool, h100Pool)
		p.claim("too-many", 3, "card.productName == 'NVIDIA A10'")
		p.claim("another-product", 1, "card.productName == 'NVIDIA L40S'")
		p.awaitLoops(10)
		expect(t, "launches", p.launches(a10Pool)+p.launches(h100Pool), 0)

		p.claim("large", 1, "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('40Gi')) > 0")
		node := p.awaitNode(h100Pool)
		p.startDriver(node, h100)
		expect(t, "pool of the pod", p.poolOfPod("large"), h100Pool)
		expect(t, "its device's pool", p.allocatedFrom("large"), node)

		p.claim("small", 2, "card.architecture == 'Ampere'")
		p.startDriver(p.awaitNode(a10Pool), a10)
		expect(t, "pool of the other pod", p.poolOfPod("small"), a10Pool)

		// No controller here frees the claim of a pod that has gone.
		p.deletePod("small")
		must(t, p.api("PATCH", draAPI+"/namespaces/default/resourceclaims/small/status", object{"status": object{"allocation": nil, "reservedFor": nil}}, nil))
		p.awaitSize(a10Pool, 0)
		p.awaitStandIns(a10Pool, h100Pool)
		expect(t, "machines with an allocated claim", len(p.live(h100Pool)), 1)
		expect(t, "launches", []int{p.launches(a10Pool), p.launches(h100Pool)}, []int{1, 1})
	})
}

func TestOneClaimBuysOneNodeThoughTheDriverIsLateAndTheProviderCrashes(t *testing.T) {
	withDRA(t, nil, func(t *testing.T, p *pod, _ string) {
		p.claim("any", 1, "card.brand == 'Nvidia'")
		eventually(t, "a launch", func() bool { return p.launches(a10Pool)+p.launches(h100Pool) > 0 })
		pool, cards := a10Pool, a10
		if p.launches(h100Pool) > 0 {
			pool, cards = h100Pool, h100
		}
		// The scheduler now has a Ready Node without devices, a pending claim, and stand-ins that fit it.
		p.provider.kill()
		node := p.awaitNode(pool)
		p.awaitLoops(5)
		expect(t, "stand-ins outlive the crash", len(p.standIns()) > 0, true)
		expect(t, "device of the claim", p.allocatedFrom("any"), "")

		p.runProvider(p.Spec.InitContainers[0])
		// Past the minute after which the autoscaler takes that Node for the pool's template.
		p.awaitLoops(70)
		expect(t, "device of the claim", p.allocatedFrom("any"), "")
		p.startDriver(node, cards)
		expect(t, "pool of the pod", p.poolOfPod("any"), pool)
		expect(t, "its device's pool", p.allocatedFrom("any"), node)
		p.awaitLoops(5)
		expect(t, "launches", p.launches(a10Pool)+p.launches(h100Pool), 1)
	})
}

func TestTwoDRAPoolsWakeTogetherAndNothingFreezesThem(t *testing.T) {
	withDRA(t, nil, func(t *testing.T, p *pod, _ string) {
		const small, large = "card.architecture == 'Ampere'", "card.architecture == 'Hopper'"
		p.claim("small", 2, small)
		p.claim("large", 8, large)
		// Neither driver has started.
		first, second := p.awaitNode(a10Pool), p.awaitNode(h100Pool)
		p.awaitLoops(5)
		p.startDriver(first, a10)
		p.startDriver(second, h100)
		expect(t, "pools of the pods", []string{p.poolOfPod("small"), p.poolOfPod("large")}, []string{a10Pool, h100Pool})
		expect(t, "launches", []int{p.launches(a10Pool), p.launches(h100Pool)}, []int{1, 1})

		// A freeze would last for dozens of loops.
		p.kubectl("cordon", first)
		p.provider.kill()
		p.claim("another-small", 2, small)
		p.autoscaler.await(t, "Failed to refresh")
		p.runProvider(p.Spec.InitContainers[0])
		p.withinLoops(15, "a pool of cordoned nodes to grow after a restart", func() bool { return p.launches(a10Pool) == 2 })
		p.post("pools/"+a10Pool, object{"remove": p.live(a10Pool)[0].ID})
		p.claim("another-large", 8, large)
		p.withinLoops(15, "a pool to grow after a removal", func() bool { return p.launches(h100Pool) == 2 })
		p.awaitLoops(5)
		expect(t, "launches in all", []int{p.launches(a10Pool), p.launches(h100Pool)}, []int{2, 2})
	})
}

func TestAFamilysMemberWakesByTheDevicesThatItsNodeHad(t *testing.T) {
	const member = "gpus.gpu.a10.2-ad1"
	withDRA(t, []string{"--set=learnTemplates=true", "--set-json=pools=[]", `--set-json=families=[{"name": "gpus", "max": 2, "base": "` + a10Pool + `"}]`},
		func(t *testing.T, p *pod, autoscaler string) {
			pool := nodePool("made1")
			p.claim("first", 1, "card.productName == 'NVIDIA A10'")
			p.startDriver(p.awaitNode(pool), a10)
			expect(t, "member of the pod", p.memberOfPod("first"), member)
			p.awaitStored("550.144.3")
			p.deletePod("first")
			p.awaitSize(pool, 0)
			p.autoscaler.kill()
			p.provider.kill()
			p.run(autoscaler)
			// The catalogue does not know the driver's version.
			p.claim("second", 1, "'driverVersion' in device.attributes['gpu.nvidia.com']")
			eventually(t, "a second launch", func() bool { return p.launches(pool) == 2 })
		})
}

func TestAStandInThatIsRefusedHasTheCataloguesDevices(t *testing.T) {
	withDRA(t, nil, func(t *testing.T, p *pod, autoscaler string) {
		p.claim("first", 1, "card.productName == 'NVIDIA A10'")
		p.startDriver(p.awaitNode(a10Pool), a10)
		p.awaitStored("550.144.3")
		p.autoscaler.kill()
		p.provider.kill()
		p.empty(a10Pool)
		// No API server takes a device of that name.
		var stored struct{ Data map[string]string }
		must(t, p.api("GET", templatesPath, nil, &stored))
		p.kubectl("patch", "configmap", release+"-templates", "--namespace="+namespace, "--patch="+string(got(json.Marshal(
			object{"data": object{"templates.v1.json": strings.ReplaceAll(stored.Data["templates.v1.json"], "gpu-0", "GPU 0")}}))))
		p.deletePod("first")
		p.run(autoscaler)
		p.provider.await(t, "its stand-in has the catalogue's devices")
		p.claim("second", 1, "card.productName == 'NVIDIA A10'")
		eventually(t, "a second launch", func() bool { return p.launches(a10Pool) == 2 })
	})
}

func TestStandInsAreKeptByOneReplicaAndGoWhenTheyShould(t *testing.T) {
	withDRA(t, nil, func(t *testing.T, p *pod, _ string) {
		p.awaitStandIns(a10Pool, h100Pool)
		before := p.standIns()
		must(t, p.api("POST", draAPI+"/resourceslices", object{"metadata": object{"name": "left-behind",
			"labels": object{"app.kubernetes.io/managed-by": "oci-autoscaler-provider"}, "annotations": object{"oci-autoscaler/stand-in-for": "gone"}},
			"spec": object{"driver": nvidiaDriver, "nodeName": "none", "pool": object{"name": "p", "generation": 1, "resourceSliceCount": 1}}}, nil))
		p.provider.kill()
		// It is paused, and so would withdraw them all if it led.
		standby := start(t, []string{"OCI_CONFIG_FILE=" + p.configFile}, binary("oci-autoscaler-provider"), "--address=127.0.0.1:0", "--metrics-address=", "--paused",
			"--oci-endpoint="+p.simulator.url, "--kubeconfig="+p.kubeconfig, "--nodes=0:1:"+a10Pool+",0:1:"+h100Pool,
			"--config="+writeFile(t, "config.yaml", "defaults: {gpu: {stack: dra}}"))
		standby.await(t, "serving plaintext")
		p.awaitStandIns(a10Pool, h100Pool)
		p.runProvider(p.Spec.InitContainers[0])
		p.awaitLoops(8)
		expect(t, "stand-ins", p.standIns(), before)
		standby.kill()

		p.post("pools/"+h100Pool, object{"state": "DELETED"})
		p.awaitStandIns(a10Pool)

		must(t, p.api("POST", "/api/v1/nodes", object{"metadata": object{"name": "careless", "labels": object{standInLabel: "x"}}}, nil))
		p.awaitStandIns()
		p.provider.await(t, "the Node careless has the label")
		must(t, p.api("DELETE", "/api/v1/nodes/careless", nil, nil))
		p.awaitStandIns(a10Pool)

		start(t, nil, "kube-controller-manager", "--kubeconfig="+p.kubeconfig, "--controllers=garbagecollector", "--leader-elect=false", "--secure-port=0")
		p.helm("uninstall", release, "--no-hooks")
		p.awaitStandIns()
	})
}

func TestAClusterWithoutDRAGivesOneWarningAndScalesAllTheSame(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "dra.yaml")
		c.runKubelets(map[string]nodeKind{a10Pool: gpuNode("nvidia.com", object{instanceType: "VM.GPU.A10.2"}, nil)})
		config := "--config=" + writeFile(t, "config.yaml", "defaults: {gpu: {stack: dra}}")
		// The API server has nothing under this path, as an older one has nothing under the real one.
		missing := writeFile(t, "kubeconfig", strings.Replace(readFile(c.kubeconfig), c.apiURL, c.apiURL+"/apis/none", 1))
		expectText(t, succeed(t, []string{"OCI_CONFIG_FILE=" + c.configFile}, binary("oci-autoscaler-provider"), "groups", config,
			"--nodes=0:1:"+a10Pool, "--oci-endpoint="+c.url, "--kubeconfig="+missing), "warning: .*does not serve resource.k8s.io/v1")
		c.enterPod()
		c.startProvider("--in-cluster", config)
		c.startAutoscaler(autoscaler)
		for _, name := range []string{"first", "second"} {
			c.createPod(name, large, object{instanceType: "VM.GPU.A10.2"})
			expect(t, "pool of the pod", c.poolOfPod(name), a10Pool)
		}
		expect(t, "warnings that the provider may not list slices", strings.Count(c.provider.log(), "a resource claim cannot wake a pool"), 1)
	})
}
