package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const kueueQueues = `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: any}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: gpus}
spec:
  namespaceSelector: {}
  admissionChecksStrategy: {admissionChecks: [{name: all-or-nothing}]}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu, nvidia.com/rdma-vf]
      flavors: [{name: any, resources: [{name: nvidia.com/gpu, nominalQuota: 128}, {name: nvidia.com/rdma-vf, nominalQuota: 256}]}]
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: gpus}, spec: {clusterQueue: gpus}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: training, labels: {kueue.x-k8s.io/queue-name: gpus}}
spec:
  suspend: true
  parallelism: 8
  completions: 8
  template:
    spec:
      restartPolicy: Never
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 8, nvidia.com/rdma-vf: 16}}}]
`

// startKueue runs it without its webhooks, which only fill in defaults and refuse mistakes.
func (c *cluster) startKueue(source string) {
	c.kubectl("create", "--filename="+filepath.Join(source, "config/components/crd/bases"))
	c.kubectl("wait", "--for=condition=Established", "crd", "--all")
	certificates := c.t.TempDir()
	for own, its := range map[string]string{"apiserver.crt": "tls.crt", "apiserver.key": "tls.key"} {
		must(c.t, os.Symlink(filepath.Join(c.certificates, own), filepath.Join(certificates, its)))
	}
	// It wants certificates at a fixed path too, which it gets in a mount namespace of its own.
	const script = `mount -t tmpfs none /etc && mkdir -p /etc/kueue/metrics && ln -s "$0" /etc/kueue/metrics/certs && exec "$@"`
	start(c.t, []string{"KUBECONFIG=" + c.kubeconfig, "HOME=" + certificates}, "unshare", "--map-root-user", "--mount", "sh", "-c", script, certificates, filepath.Join(source, "kueue"), "--feature-gates=VisibilityOnDemand=false",
		"--config="+writeFile(c.t, "kueue.yaml", fmt.Sprintf(`---
{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration,
  health: {healthProbeBindAddress: "0"}, metrics: {bindAddress: "0"}, webhook: {host: 127.0.0.1, port: %d, certDir: %s},
  leaderElection: {leaderElect: false}, internalCertManagement: {enable: false}, integrations: {frameworks: [batch/job]}}`, nextPort(), certificates)))
}

func TestKueueStartsAJobOnceAllItsNodesExist(t *testing.T) {
	if os.Getenv("KUEUE") == "" {
		t.Skip("KUEUE names no checkout of Kueue with its program in it")
	}
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c := startTrainingCluster(t, wholeMachine)
		c.post("pools/"+east, object{"launchBudget": 5})
		c.silence(east)
		c.runValues(autoscaler, jobExamples()[0], append([]string{"--set=provisioningRequests.enabled=true"}, eastFirst...)...)
		start(t, nil, "kube-controller-manager", "--kubeconfig="+c.kubeconfig, "--controllers=job", "--leader-elect=false", "--secure-port=0")
		c.startKueue(os.Getenv("KUEUE"))
		c.kubectl("create", "--filename="+writeFile(t, "queues.yaml", jobExamples()[2]+"---"+kueueQueues))
		names := func(kind string) []string {
			return strings.Fields(c.kubectl("get", kind, "--output=jsonpath={.items[*].metadata.name}"))
		}
		eventually(t, "the job to start", func() bool { return len(names("pods")) > 0 })
		expect(t, "Nodes by then", len(names("nodes")), 8)
		eventually(t, "all its pods", func() bool { return len(names("pods")) == 8 })
		for _, pod := range names("pods") {
			expect(t, "pool of a worker", c.poolOfPod(pod), west)
		}
		c.awaitSize(east, 0)
		expect(t, "launches", []int{c.launches(east), c.launches(west)}, []int{5, 8})
	})
}
