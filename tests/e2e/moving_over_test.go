package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMigratedValuesInstallAndScaleAndLeaveEvents(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		c.runKubelets(basicNodes)
		values := succeed(t, nil, binary("oci-autoscaler-provider"), "migrate", "-f", "testdata/in-tree.yaml")
		p := c.runValues(autoscaler, values, "--set=recordEvents=true")
		expectText(t, p.command("groups"), "compute +instance-pool +\\S+ +0 +2 ", "oke +node-pool +\\S+ +0 +5 ")
		expectText(t, strings.Join(p.Spec.Containers[0].Args, " "), "--max-node-provision-time=20m", "--balance-similar-node-groups=true")

		c.scaleUpAndDown(onOKE, okePool)
		node := c.state().Pools[okePool].Machines[0].Name
		eventsOf := func(selector string) string {
			return c.kubectl("get", "events", "--all-namespaces", "--field-selector=source=oci-autoscaler-provider,"+selector)
		}
		// The selector is that of `kubectl describe node`.
		eventually(t, "an Event on the Node", func() bool {
			return strings.Contains(eventsOf("involvedObject.kind=Node,involvedObject.uid="+node), "MachineRemoved")
		})
		expectText(t, eventsOf("involvedObject.uid=the-uid"), "kube-system .*Normal +Grown +pod/the-pod +pool oke: resize from 0 to 1")
		expectText(t, p.command("status", node), "autoscaler +is calling this replica", "MachineRemoved +oke +"+node+" .*had drained its Node")
	})
}

func TestCheckFlagsAnAutoscalerRenderedForAnotherVersion(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "basic.yaml")
	values := object{"oci": object{"auth": "api-key", "secretName": c.credentialsSecret()}, "config": object{"ociEndpoint": c.url}}
	check := func() string {
		p := c.placePod(release)
		return p.check(p.Spec.InitContainers[0])
	}
	c.install(values)
	expectText(t, check(), "ok +versions +the autoscaler is .* the cluster is")
	c.install(values, object{"autoscaler": object{"image": object{"tag": "v1.29.5"}}})
	expectText(t, check(), `warning +versions +the autoscaler is v1\.29\.5`, `--kube-version=1\.\d+`)
}

func TestPrioritiesThatMatchNoOCIDAreWarnedOf(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "basic.yaml")
	output := c.helm("install", release, chart, valuesFile(t, object{"pools": "0:5:" + okePool + ", 1:2:" + computePool,
		"oci": object{"auth": "api-key", "secretName": c.credentialsSecret()}, "config": object{"ociEndpoint": c.url},
		"autoscaler": object{"expanders": []string{"priority"}, "priorities": object{"20": []string{".*spot.*"}, "10": []string{".*"}}}}))
	p := c.placePod(release)
	checked := p.check(p.Spec.InitContainers[0])
	expectText(t, checked, "ok +compute .* 1 to 2", "ok +oke .* 0 to 5")
	for _, text := range []string{output, checked} {
		expectText(t, text, `"\.\*spot\.\*" matches no pool's OCID`)
		expect(t, "warnings about priorities", strings.Count(text, "priority pattern"), 1)
	}
}

func TestChartWorksAsASubchart(t *testing.T) {
	t.Parallel()
	parent := filepath.Dir(writeFile(t, "Chart.yaml", fmt.Sprintf(`{apiVersion: v2, name: platform, version: 1.0.0,
  dependencies: [{name: %s, version: "*", condition: %[1]s.enabled}]}`, release)))
	must(t, os.CopyFS(filepath.Join(parent, "charts", release), os.DirFS(chart)))
	for _, enabled := range []bool{true, false} {
		values := writeFile(t, "values.yaml", fmt.Sprintf("{global: {team: a}, %s: {enabled: %t, image: {repository: r}, pools: ['0:1:%s']}}", release, enabled, okePool))
		output := succeed(t, nil, "helm", "template", parent, "--kube-version=1.34.0", "--values="+values)
		expect(t, "it is rendered", strings.Contains(output, "kind: Deployment"), enabled)
	}
}

func TestAnEmptyPoolWakesUnderTheCSIAwareSchedulingOf137(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		if builtFor(autoscaler) < "v1.36" {
			t.Skip("this needs an autoscaler of 1.36 or later")
		}
		c := startCluster(t, "basic.yaml")
		c.runKubelets(basicNodes)
		c.startProvider()
		c.startAutoscaler(autoscaler, "--enable-csi-node-aware-scheduling=true")
		disk := object{"storage": "50Gi"}
		must(t, c.api("POST", "/apis/storage.k8s.io/v1/csidrivers", object{"metadata": object{"name": blockVolumes}, "spec": object{}}, nil))
		must(t, c.api("POST", "/api/v1/persistentvolumes", object{"metadata": object{"name": "data"},
			"spec": object{"capacity": disk, "accessModes": []string{"ReadWriteOnce"}, "csi": object{"driver": blockVolumes, "volumeHandle": "data"},
				"claimRef": object{"namespace": "default", "name": "data"}}}, nil))
		must(t, c.api("POST", "/api/v1/namespaces/default/persistentvolumeclaims", object{
			"metadata": object{"name": "data", "annotations": object{"pv.kubernetes.io/bind-completed": "yes"}},
			"spec":     object{"volumeName": "data", "accessModes": []string{"ReadWriteOnce"}, "resources": object{"requests": disk}}}, nil))
		must(t, c.api("POST", pods, object{"metadata": object{"name": "with-volume"}, "spec": object{"nodeSelector": onOKE,
			"volumes":    []object{{"name": "data", "persistentVolumeClaim": object{"claimName": "data"}}},
			"containers": []object{{"name": "main", "image": "none", "resources": object{"limits": large}}}}}, nil))
		expect(t, "pool of the pod with a volume", c.poolOfPod("with-volume"), okePool)
		c.scaleUpAndDown(onCompute, computePool)
		expect(t, "launches", c.launches(okePool), 1)
	})
}

func TestPriceExpanderBuysAnUnpricedPoolOnlyIfNoOtherFits(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		c.post("tenancy", object{"shapes": []object{{"shape": "VM.Future.1", "ocpus": 8, "memoryInGBs": 32}}})
		c.post("pools/"+okePool, object{"fields": object{"nodeShape": "VM.Future.1"}})
		onFuture := object{instanceType: "VM.Future.1"}
		c.runKubelets(map[string]nodeKind{computePool: basicNodes[computePool], okePool: publishedNode(onFuture)})
		c.startProvider()
		c.startAutoscaler(autoscaler, "--expander=price")
		c.createPod("anywhere", large, nil)
		expect(t, "pool of a pod that fits both", c.poolOfPod("anywhere"), computePool)
		c.createPod("particular", large, onFuture)
		expect(t, "pool of one that does not", c.poolOfPod("particular"), okePool)
	})
}
