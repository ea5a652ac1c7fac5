package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	computeCluster = "oci-autoscaler/compute-cluster"
	rdmaVF         = "nvidia.com/rdma-vf"
	requestsPath   = "/apis/autoscaling.x-k8s.io/v1/namespaces/default/provisioningrequests"
)

var (
	east, west   = nodePool("east"), nodePool("west")
	wholeMachine = object{"nvidia.com/gpu": 8, rdmaVF: 16}
)

// jobExamples are the manual's: the values, the affinity, and Kueue's objects.
func jobExamples() (blocks []string) {
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile("../../docs/gpu-jobs.md"), -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

// startTrainingCluster has two pools that are alike but for their compute clusters and domains.
func startTrainingCluster(t *testing.T, devices object) *cluster {
	c := startCluster(t, "training.yaml")
	for i, name := range []string{"east", "west"} {
		c.post("tenancy", object{"nodePools": []object{{"id": nodePool(name), "name": name, "nodeShape": "BM.GPU.H100.8",
			"nodeConfigDetails": object{"computeClusterId": "ocid1.computecluster.oc1.iad." + name,
				"placementConfigs": []object{{"availabilityDomain": fmt.Sprint("Uocm:US-ASHBURN-AD-", i+1), "subnetId": "s"}}}}}})
		c.changeKind(nodePool(name), gpuNode("nvidia.com", nil, devices))
	}
	c.runKubelets(nil)
	return c
}

// createJob makes its pods before the autoscaler starts, since that waits for more while GPU pods are young.
func (c *cluster) createJob(count int, resources object) {
	for i := range count {
		c.createPod(fmt.Sprint("worker", i), resources, nil)
	}
}

func (c *cluster) expectJobIn(pool string, count int) {
	c.t.Helper()
	for i := range count {
		expect(c.t, "pool of a worker", c.poolOfPod(fmt.Sprint("worker", i)), pool)
	}
}

var eastFirst = []string{`--set-json=config.pools=[{"name": "east", "priority": 1}]`, "--set=config.readLag=2s"}

func TestAJobGetsAllItsMachinesInOnePoolAndAShortDeliveryIsGivenBack(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startTrainingCluster(t, wholeMachine)
		c.post("settings", object{"bootTime": "0s"})
		c.post("pools/"+east, object{"size": 1})
		c.createPod("older", wholeMachine, nil)
		c.poolOfPod("older")
		older := c.live(east)
		c.post("settings", object{"bootTime": "20s"})
		c.post("pools/"+east, object{"launchBudget": 5})
		c.createJob(8, wholeMachine)
		// No kubelet reports for the five, as bare metal takes minutes to join.
		c.silence(east)
		p := c.runValues(autoscaler, jobExamples()[0], eastFirst...)
		c.expectJobIn(west, 8)
		c.awaitSize(east, 1)
		expect(t, "what is left of the first pool", c.live(east), older)
		expect(t, "launches", []int{c.launches(east), c.launches(west)}, []int{6, 8})
		expectText(t, p.provider.log(), "a growth fell short, so its machines that have no Node are given back: Out of host capacity")
	})
}

func TestAnInstancePoolGivesBackTooAndAMaximumCutsNoJobDown(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startTrainingCluster(t, wholeMachine)
		own := instancePool("own")
		c.post("tenancy", object{"instanceConfigurations": []object{{"id": "h100", "instanceDetails": object{"launchDetails": object{"shape": "BM.GPU.H100.8"}}}},
			"instancePools": []object{{"id": own, "displayName": "own", "instanceConfigurationId": "h100"}}})
		c.post("pools/"+own, object{"launchBudget": 5})
		c.silence(own)
		c.createJob(8, wholeMachine)
		c.runValues(autoscaler, jobExamples()[0], "--set=config.readLag=2s", `--set-json=pools=["0:5:`+east+`", "0:16:`+own+`", "0:16:`+west+`"]`,
			`--set-json=config.pools=[{"name": "east", "priority": 2}, {"name": "own", "priority": 1}]`)
		c.expectJobIn(west, 8)
		c.awaitSize(own, 0)
		expect(t, "launches", []int{c.launches(east), c.launches(own), c.launches(west)}, []int{0, 5, 8})
	})
}

func TestBalancingSplitsNoJobAndALateRDMAResourceBuysNothingMore(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startTrainingCluster(t, object{"nvidia.com/gpu": 8})
		c.post("settings", object{"bootTime": "500ms"})
		for i := range 4 {
			c.kubectl("create", "--filename="+writeFile(t, "pod.yaml", fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: worker%d, labels: {job: training}}
spec:
  containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 8, nvidia.com/rdma-vf: 16}}}]
  affinity:
    %s`, i, strings.ReplaceAll(jobExamples()[1], "\n", "\n    "))))
		}
		c.runValues(autoscaler, jobExamples()[0], "--set=expander.enabled=false", "--set=config.defaults.allOrNothing=false")
		eventually(t, "the purchase", func() bool { return c.launches(east)+c.launches(west) > 0 })
		c.awaitLoops(10)
		pool, other := east, west
		if c.launches(east) == 0 {
			pool, other = west, east
		}
		for _, m := range c.live(pool) {
			c.setDevices(m, object{rdmaVF: 16})
		}
		expect(t, "launches", []int{c.launches(pool), c.launches(other)}, []int{4, 0})
		c.expectJobIn(pool, 4)
		expect(t, "the label", nodePool(c.node(c.live(pool)[0].Name).Metadata.Labels[computeCluster]), pool)
		c.awaitLoops(3)
		expect(t, "launches in all", c.launches(east)+c.launches(west), 4)
	})
}

func TestBalancingByLabelsSplitsNoJobEither(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startTrainingCluster(t, wholeMachine)
		c.post("settings", object{"bootTime": "5s"})
		c.createJob(8, wholeMachine)
		p := c.runValues(autoscaler, jobExamples()[0], "--set=autoscaler.balancingLabels={kubernetes.io/os}")
		p.provider.await(t, "a job must not be split")
		c.expectJobIn(c.poolOfPod("worker0"), 8)
		expect(t, "launches", c.launches(east)+c.launches(west), 8)
	})
}

func TestComputeDomainClaimsWakeAPoolInOneDecision(t *testing.T) {
	const driver = "compute-domain.nvidia.com"
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		if builtFor(autoscaler) < "v1.34" {
			t.Skip("autoscalers before 1.34 do not read resource.k8s.io/v1")
		}
		c := startCluster(t, "training.yaml")
		c.post("settings", object{"bootTime": "500ms"})
		cards := object{"nvidia.com/gpu": 4}
		pool := c.addPool("gb200", 0, object{"nodeShape": "BM.GPU.GB200.4", "nodeShapeConfig": nil}, gpuNode("nvidia.com", nil, cards))
		c.runKubelets(nil)
		// As NVIDIA's chart has it.
		must(t, c.api("POST", draAPI+"/deviceclasses", object{"metadata": object{"name": "channel"}, "spec": object{"selectors": []object{{"cel": object{"expression": strings.ReplaceAll(
			"device.driver == 'D' && device.attributes['D'].type == 'channel' && device.attributes['D'].id == 0", "D", driver)}}}}}, nil))
		for i := range 4 {
			c.createClaimingPod(fmt.Sprint("worker", i), object{"deviceClassName": "channel"}, cards)
		}
		p := c.runValues(autoscaler, "{pools: ['0:16:"+pool+"'], config: {defaults: {gpu: {computeDomains: true}}}}")
		p.provider.await(t, "asked to grow by 4")
		c.awaitLoops(10)
		for _, m := range c.live(pool) {
			c.publish(m.Name, driver, []object{{"name": "channel-0", "attributes": object{"type": object{"string": "channel"}, "id": object{"int": 0}}}})
		}
		c.expectJobIn(pool, 4)
		c.awaitLoops(3)
		expect(t, "launches", c.launches(pool), 4)
	})
}

func (c *cluster) conditionOf(request, kind string) string {
	var found struct {
		Status struct {
			Conditions []struct{ Type, Status, Reason string }
		}
	}
	_ = c.api("GET", requestsPath+"/"+request, nil, &found)
	for _, condition := range found.Status.Conditions {
		if condition.Type == kind {
			return condition.Status + " " + condition.Reason
		}
	}
	return ""
}

// playRequestsPart stands in for what the tests' own autoscaler lacks. It grows that pool for the
// attempt, and at once calls it provisioned, as a released one does.
func (c *cluster) playRequestsPart(attempt, pool string) {
	eventually(c.t, "an attempt", func() bool {
		return c.api("GET", requestsPath+"/"+attempt, nil, nil) == nil && c.conditionOf(attempt, "Provisioned") == ""
	})
	c.post("pools/"+pool, object{"size": 8})
	c.awaitLoops(3)
	must(c.t, c.api("PATCH", requestsPath+"/"+attempt+"/status", object{"status": object{"conditions": []object{
		{"type": "Provisioned", "status": "True", "reason": "CapacityIsProvisioned", "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}}}}, nil))
}

func TestARequestIsProvisionedOnlyOnceAllItsNodesExist(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startTrainingCluster(t, wholeMachine)
		c.post("pools/"+east, object{"launchBudget": 5})
		c.silence(east)
		released := !strings.HasSuffix(autoscaler, "core-1.37")
		// The other would take the machines for idle.
		values := append(slices.Clone(eastFirst), "--set=provisioningRequests.enabled=true", fmt.Sprint("--set=paused=", !released))
		p := c.runValues(autoscaler, jobExamples()[0], values...)
		pod := object{"spec": object{"tolerations": []object{{"key": "nvidia.com/gpu", "operator": "Exists"}},
			"containers": []object{{"name": "main", "image": "none", "resources": object{"limits": wholeMachine}}}}}
		must(t, c.api("POST", "/api/v1/namespaces/default/podtemplates", object{"metadata": object{"name": "worker"}, "template": pod}, nil))
		var made struct{ Metadata struct{ UID string } }
		must(t, c.api("POST", requestsPath, object{"apiVersion": "autoscaling.x-k8s.io/v1", "kind": "ProvisioningRequest", "metadata": object{"name": "job"},
			"spec": object{"provisioningClassName": "all-or-nothing.oci-autoscaler", "podSets": []object{{"count": 8, "podTemplateRef": object{"name": "worker"}}}}}, &made))
		attempt := "attempt-" + made.Metadata.UID
		if !released {
			c.playRequestsPart(attempt, east)
		}
		p.provider.await(t, "Provisioned=False: not all the machines came")
		if !released {
			c.playRequestsPart(attempt, west)
		}
		eventually(t, "the second purchase", func() bool { return c.launches(west) > 0 })
		p.provider.kill()
		p.runProvider(p.Spec.InitContainers[0])
		eventually(t, "the request to be provisioned", func() bool { return c.conditionOf("job", "Provisioned") == "True NodesReady" })
		expect(t, "Nodes by then", strings.Count(c.kubectl("get", "nodes", "--output=name"), "\n"), 8)

		for i := range 8 {
			worker := maps.Clone(pod)
			worker["metadata"] = object{"name": fmt.Sprint("worker", i), "annotations": object{"autoscaling.x-k8s.io/consume-provisioning-request": "job"}}
			must(t, c.api("POST", pods, worker, nil))
		}
		c.expectJobIn(west, 8)
		eventually(t, "the booking to end", func() bool { return c.api("GET", requestsPath+"/"+attempt, nil, nil) != nil })
		if released {
			c.awaitSize(east, 0)
		}
		expect(t, "launches", []int{c.launches(east), c.launches(west)}, []int{5, 8})
	})
}
