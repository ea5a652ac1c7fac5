package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"
)

// Learnt templates, changed pools and balancing, each through the chart and its RBAC.

// runChart installs the sidecar layout for those pools, and starts both containers.
func (c *cluster) runChart(autoscaler string, pools []string, values, autoscalerValues object) *pod {
	var limits []object
	for _, pool := range pools {
		limits = append(limits, object{"ocid": pool, "min": 0, "max": 6})
	}
	own := object{"scanIntervalSeconds": 1, "extraArgs": hurry}
	maps.Copy(own, autoscalerValues)
	c.install(values, object{"pools": limits, "autoscaler": own,
		"oci":    object{"auth": "api-key", "secretName": c.credentialsSecret()},
		"config": object{"ociEndpoint": c.url, "listInterval": "1s"}})
	p := c.placePod(release)
	p.run(autoscaler)
	return p
}

func (p *pod) run(autoscaler string) {
	p.runProvider(p.Spec.InitContainers[0])
	p.runOwnAutoscaler(autoscaler)
}

func (p *pod) runOwnAutoscaler(autoscaler string) {
	container := p.Spec.Containers[0]
	// A restarted one would wait for its own lease to run out.
	container.Args = append(container.Args, "--leader-elect=false")
	p.runAutoscaler(container, autoscaler)
}

func (p *pod) command(arguments ...string) string {
	return p.commandOf(binary("oci-autoscaler-provider"), arguments...)
}

func (p *pod) commandOf(program string, arguments ...string) string {
	provider := p.Spec.InitContainers[0]
	return succeed(p.t, p.environment(provider), program, append(arguments, p.localiseAll(provider.Args)...)...)
}

const templatesPath = "/api/v1/namespaces/" + namespace + "/configmaps/" + release + "-templates"

func (c *cluster) awaitStored(text string) {
	c.t.Helper()
	eventually(c.t, text+" to be stored", func() bool {
		var stored struct{ Data map[string]string }
		return c.api("GET", templatesPath, nil, &stored) == nil && strings.Contains(stored.Data["templates.v1.json"], text)
	})
}

func (p *pod) awaitOutdated(count int) {
	eventually(p.t, "outdated machines", func() bool {
		return strings.Contains(fetchText(p.url(8087, "/metrics")), fmt.Sprintf("outdated_machines{pool=%q,name=\"oke\"} %d\n", okePool, count))
	})
}

// sizedNode has been Ready long enough for the autoscaler to copy it.
func sizedNode(cpus int) nodeKind {
	kind := publishedNode(onOKE)
	kind.capacity["cpu"], kind.allocatable["cpu"] = fmt.Sprint(cpus), fmt.Sprint(cpus*1000-217, "m")
	kind.readyFor = time.Hour
	return kind
}

func (c *cluster) resize(ocpus int) {
	c.changeKind(okePool, sizedNode(2*ocpus))
	c.post("pools/"+okePool, object{"fields": object{"nodeShapeConfig": object{"ocpus": ocpus}}})
}

func TestWhatOneNodeShowedOutlivesItAndBothPrograms(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		opaque := base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\ncurl -s $URL | sh\n"))
		c.post("pools/"+okePool, object{"fields": object{"nodeMetadata": object{"user_data": opaque}}})
		team := object{"team": "ml"}
		kind := publishedNode(team)
		maps.Copy(kind.capacity, object{"memory": "30Gi", "hugepages-2Mi": "8Gi"})
		maps.Copy(kind.allocatable, object{"memory": "20Gi", "hugepages-2Mi": "8Gi"})
		c.runKubelets(map[string]nodeKind{okePool: kind})
		// A corrupt store is replaced.
		must(t, c.api("POST", "/api/v1/namespaces/"+namespace+"/configmaps", object{
			"metadata": object{"name": release + "-templates"}, "data": object{"templates.v1.json": "{"}}, nil))
		// As a later release would leave it after a rollback.
		c.kubectl("apply", "--server-side", "--field-manager=oci-autoscaler-provider", "--namespace="+namespace, "--filename="+writeFile(t, "later.yaml",
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "+release+"-templates}\ndata: {templates.v2.json: later}"))
		p := c.runChart(autoscaler, []string{okePool}, nil, nil)

		c.createPod("first", large, nil)
		c.poolOfPod("first")
		c.awaitStored("hugepages-2Mi")
		expectText(t, c.kubectl("get", "--raw", templatesPath), `"templates.v2.json":"later"`)
		node := c.live(okePool)[0].Name
		// So is a lost one, and what is added by hand is not learnt.
		must(t, c.api("DELETE", templatesPath, nil, nil))
		c.kubectl("label", "node", node, "debug=on")
		c.kubectl("label", "node", node, "agent=on", "--field-manager=agent")
		c.awaitStored(`"laterLabels":{"agent":"on"}`)
		c.deletePod("first")
		c.awaitSize(okePool, 0)
		c.autoscaler.kill()
		c.provider.kill()
		firstLog := c.provider.log()
		p.run(autoscaler)
		expectText(t, p.command("template", "oke", "--explain"), "allocatable +memory +20Gi +Node "+node, "label +team +ml +Node "+node)
		expectText(t, p.check(p.Spec.InitContainers[0]), "ok +learning")

		// The guess would have been 27 GiB.
		c.createPod("too-big", object{"memory": "21Gi"}, nil)
		c.createPod("by-hand", object{"cpu": 1}, object{"debug": "on"})
		c.awaitLoops(8)
		expect(t, "launches", c.launches(okePool), 1)
		c.createPod("pages", object{"memory": "1Gi", "hugepages-2Mi": "8Gi"}, team)
		expect(t, "pool of the pod", c.poolOfPod("pages"), okePool)
		expect(t, "launches", c.launches(okePool), 2)

		c.resize(2)
		p.awaitOutdated(1)
		explained := p.command("template", "oke", "--explain")
		expectText(t, explained, "capacity +cpu +4 ", "capacity +hugepages-2Mi +0 ", "capacity +memory +31560Mi",
			"label +team +ml +Node .*another size", "Left out: 1 ")
		expect(t, "advice to pin the old figures", strings.Contains(explained, "To close the gap"), false)
		expect(t, "refusals", strings.Contains(firstLog+c.provider.log(), "forbidden"), false)
	})
}

func TestAfterAChangeOfShapeNewNodesAreSizedByThePool(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		c.runKubelets(map[string]nodeKind{okePool: sizedNode(16)})
		p := c.runChart(autoscaler, []string{okePool}, nil, nil)
		busy := []string{"a", "b", "c"}
		for _, pod := range busy {
			c.createPod(pod, large, nil)
		}
		for _, pod := range busy {
			c.poolOfPod(pod)
		}
		c.awaitLoops(2)

		c.resize(2)
		p.awaitOutdated(3)
		expectText(t, p.check(p.Spec.InitContainers[0]), `3 machine\(s\) were launched before the pool last changed`)
		c.createPod("fits-the-old-shape", object{"cpu": 12}, nil)
		c.awaitLoops(8)
		expect(t, "launches", c.launches(okePool), 3)
		c.deletePod("fits-the-old-shape")

		c.resize(16)
		c.createPod("fits-the-new-shape", object{"cpu": 24}, nil)
		c.poolOfPod("fits-the-new-shape")
		c.awaitLoops(3)
		expect(t, "launches", c.launches(okePool), 4)

		for _, pod := range busy {
			c.deletePod(pod)
		}
		c.awaitSize(okePool, 1)
		p.awaitOutdated(0)
	})
}

// twinNode has the labels of a published OKE node.
func twinNode(domain int) nodeKind {
	zone := fmt.Sprint("US-ASHBURN-AD-", domain)
	kind := publishedNode(object{"name": fmt.Sprint("ad", domain), "family": "web",
		"beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux",
		instanceType: "VM.Standard.E5.Flex", "beta.kubernetes.io/instance-type": "VM.Standard.E5.Flex",
		"topology.kubernetes.io/region": "iad", "failure-domain.beta.kubernetes.io/region": "iad",
		"topology.kubernetes.io/zone": zone, "failure-domain.beta.kubernetes.io/zone": zone,
		"last-migration-failure": "get_kubesvc_failure", "node-role.kubernetes.io/node": "",
		"node.info.ds_proxymux_client": "true", "node.info/compartment.id": "aaaa", "node.info/compartment.name": "prod",
		"node.info/kubeletVersion": "v1.33", "oci.oraclecloud.com/ip-family-ipv4": "true",
		"oci.oraclecloud.com/ip-family-preferred": "IPv4", "oci.oraclecloud.com/node.info.managed": "true",
		"oke.oraclecloud.com/node.info.private_subnet": "true", "oke.oraclecloud.com/node.info.private_worker": "true"})
	for _, amounts := range []object{kind.capacity, kind.allocatable} {
		maps.Copy(amounts, object{"hugepages-1Gi": "0", "hugepages-2Mi": "0"})
	}
	kind.oke, kind.readyFor = true, time.Hour
	return kind
}

func TestEmptyTwinsAreBalancedWithARunningOne(t *testing.T) {
	for name, learn := range map[string]bool{"by-learning": true, "by-label": false} {
		t.Run(name, func(t *testing.T) {
			forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
				c := startCluster(t, "twins.yaml")
				kinds, pools := map[string]nodeKind{}, []string{}
				for domain := 1; domain <= 3; domain++ {
					pools = append(pools, nodePool(fmt.Sprint("ad", domain)))
					kinds[pools[domain-1]] = twinNode(domain)
				}
				c.runKubelets(kinds)
				c.createPod("pod-0", large, nil)
				c.poolOfPod("pod-0")
				if learn {
					c.runChart(autoscaler, pools, nil, object{"expanders": []string{"least-waste"}})
					c.awaitStored("compartment.name")
				} else {
					c.runChart(autoscaler, pools, object{"learnTemplates": false}, object{"balancingLabels": []string{"family"}})
				}
				for i := 1; i < 6; i++ {
					c.createPod(fmt.Sprint("pod-", i), large, nil)
				}
				for i := 1; i < 6; i++ {
					c.poolOfPod(fmt.Sprint("pod-", i))
				}
				for _, pool := range pools {
					expect(t, "launches in "+pool, c.launches(pool), 2)
				}
			})
		})
	}
}

func TestTheChartGivesBothProgramsTheSameStartUpTaints(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "basic.yaml")
	c.install(object{"startupTaints": []string{"example.com/warming"}, "config": object{"ociEndpoint": c.url},
		"pools": []object{{"ocid": okePool, "min": 0, "max": 1}},
		"oci":   object{"auth": "api-key", "secretName": c.credentialsSecret()}})
	p := c.placePod(release)
	taints := "--register-with-taints=dedicated:NoSchedule"
	for _, argument := range p.Spec.Containers[0].Args {
		if key, found := strings.CutPrefix(argument, "--startup-taint="); found {
			taints += "," + key + "=true:NoExecute"
		}
	}
	expectText(t, taints, "node.cilium.io/agent-not-ready", "example.com/warming")
	c.post("pools/"+okePool, object{"fields": object{"nodeMetadata": object{"kubelet-extra-args": taints}}})
	template := p.command("template", "oke")
	expectText(t, template, "dedicated")
	expect(t, "start-up taints in the template", strings.Count(template, "NoExecute"), 0)
}
