package e2e

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A real control plane without kubelets, with the provider and a real autoscaler.
type cluster struct {
	*simulator
	apiURL              string
	client              *http.Client
	kubeconfig          string
	providerAddress     string
	providerEnvironment []string
	certificates        string
	provider            *process
	autoscaler          *process
	changedKinds        sync.Map
	silenced            sync.Map
	// The Nodes of families' pools have as much as OKE's own, instead of round figures.
	likeOKE bool
}

const token = "test-token"

// forEachAutoscaler runs the test once per binary in CLUSTER_AUTOSCALER_BINS.
func forEachAutoscaler(t *testing.T, test func(t *testing.T, autoscaler string)) {
	if os.Getenv("CLUSTER_AUTOSCALER_BINS") == "" {
		t.Skip("CLUSTER_AUTOSCALER_BINS names no autoscaler")
	}
	withAnyAutoscalers(t, test)
}

// withAnyAutoscalers is the same, but if there is none it runs the test once, with "".
func withAnyAutoscalers(t *testing.T, test func(t *testing.T, autoscaler string)) {
	t.Parallel()
	for _, autoscaler := range strings.Split(os.Getenv("CLUSTER_AUTOSCALER_BINS"), ":") {
		t.Run(filepath.Base(cmp.Or(autoscaler, "no-autoscaler")), func(t *testing.T) {
			t.Parallel()
			test(t, autoscaler)
		})
	}
}

// Each test has a control plane of its own, and CPU is scarcer than memory.
var rareCollections = []string{"GOGC=1600", "GOMEMLIMIT=1GiB"}

func startCluster(t testing.TB, tenancy string, simulatorFlags ...string) *cluster {
	need(t, "etcd", "kube-apiserver", "kube-scheduler")
	etcd, peers := fmt.Sprint("http://127.0.0.1:", nextPort()), fmt.Sprint("http://127.0.0.1:", nextPort())
	start(t, rareCollections, "etcd", "--data-dir", filepath.Join(t.TempDir(), "data"), "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", peers)

	key := writeFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY",
		Bytes: x509.MarshalPKCS1PrivateKey(got(rsa.GenerateKey(rand.Reader, 2048)))})))
	port, certificates := nextPort(), t.TempDir()
	start(t, rareCollections, "kube-apiserver", "--etcd-servers="+etcd, fmt.Sprint("--secure-port=", port),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--cert-dir="+certificates, "--token-auth-file="+writeFile(t, "tokens", token+",admin,1,system:masters\nprovider-token,provider,2"),
		"--authorization-mode=RBAC", "--service-account-issuer=test", "--service-account-key-file="+key,
		"--service-account-signing-key-file="+key, "--service-cluster-ip-range=10.0.0.0/24",
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition", "--enable-priority-and-fairness=false",
		// As OKE has it.
		"--enable-admission-plugins=ExtendedResourceToleration")

	c := &cluster{
		simulator:    startSimulator(t, tenancy, simulatorFlags...),
		certificates: certificates,
		apiURL:       fmt.Sprint("https://127.0.0.1:", port),
		// The server on this loopback port has just signed its own certificate.
		client: &http.Client{Timeout: time.Minute,
			Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}},
		providerAddress: fmt.Sprint("127.0.0.1:", nextPort()),
	}
	c.kubeconfig = c.kubeconfigFor(token)
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system"} {
		eventually(t, path, func() bool { return c.api("GET", path, nil, nil) == nil })
	}
	start(t, rareCollections, "kube-scheduler", "--kubeconfig="+c.kubeconfig, "--leader-elect=false", "--secure-port=0")
	t.Cleanup(func() { expect(t, "machines that died unnamed", c.state().UnnamedDeaths, 0) })
	return c
}

// subtest is for a part of a test that may be skipped. Meanwhile the cluster reports to the subtest.
func (c *cluster) subtest(t *testing.T, name string, test func(t *testing.T)) {
	defer func() { c.t = t }()
	t.Run(name, func(t *testing.T) {
		c.t = t
		test(t)
	})
}

func (c *cluster) kubeconfigFor(token string) string {
	return writeFile(c.t, "kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "c",
		"clusters": [{"name": "c", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}],
		"users": [{"name": "u", "user": {"token": %q}}],
		"contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}]}`, c.apiURL, token))
}

// podEnvironment leads the provider to the API server, as a pod's does.
func (c *cluster) podEnvironment(token string) []string {
	return []string{"KUBERNETES_SERVICE_HOST=127.0.0.1",
		"KUBERNETES_SERVICE_PORT=" + c.apiURL[strings.LastIndex(c.apiURL, ":")+1:],
		"OCI_KUBERNETES_SERVICE_ACCOUNT_CERT_PATH=" + filepath.Join(c.certificates, "apiserver.crt"),
		"OCI_KUBERNETES_SERVICE_ACCOUNT_TOKEN_PATH=" + writeFile(c.t, "token", token+"\n")}
}

func (c *cluster) api(method, path string, body, result any) error {
	header := http.Header{"Authorization": {"Bearer " + token}}
	if method == "PATCH" {
		header.Set("Content-Type", "application/merge-patch+json")
	}
	return exchange(c.client, method, c.apiURL+path, header, body, result)
}

// startProvider manages every pool of the simulator.
func (c *cluster) startProvider(flags ...string) {
	for id := range c.state().Pools {
		flags = append(flags, "--nodes=0:5:"+id)
	}
	c.launchProvider(flags...)
}

func (c *cluster) launchProvider(flags ...string) {
	// Of a flag that is given twice, the last counts.
	flags = append([]string{"--address=" + c.providerAddress, "--metrics-address=", "--oci-endpoint=" + c.url}, flags...)
	c.provider = start(c.t, append(c.providerEnvironment, "OCI_CONFIG_FILE="+c.configFile), binary("oci-autoscaler-provider"), flags...)
	c.provider.await(c.t, "serving plaintext")
}

// startAutoscaler returns once it has finished a loop.
func (c *cluster) startAutoscaler(autoscaler string, flags ...string) {
	c.autoscaler = start(c.t, nil, autoscaler, slices.Concat(crashGuard(autoscaler), []string{
		"--cloud-provider=externalgrpc", "--cloud-config=" + writeFile(c.t, "grpc.yaml", "address: "+c.providerAddress),
		"--kubeconfig=" + c.kubeconfig, fmt.Sprint("--address=127.0.0.1:", nextPort()), "--leader-elect=false",
		"--scan-interval=1s", "--scale-down-unneeded-time=2s", "--scale-down-delay-after-add=0s",
		"--scale-down-delay-after-failure=2s", "--unremovable-node-recheck-timeout=1s",
		"--node-delete-delay-after-taint=0s", "--kube-client-qps=500", "--kube-client-burst=1000", "--v=4",
	}, flags)...)
	c.awaitLoops(2)
}

// crashGuard is what the chart gives 1.37, whose checks of a pod's volumes share a map without a lock.
func crashGuard(autoscaler string) []string {
	if strings.HasPrefix(builtFor(autoscaler), "v1.37.") {
		return []string{"--predicate-parallelism=1"}
	}
	return nil
}

// awaitLoops waits until the autoscaler has begun that many more loops.
func (c *cluster) awaitLoops(count int) {
	loops := func() int { return strings.Count(c.autoscaler.log(), "Starting main loop") }
	wanted := loops() + count
	eventually(c.t, "the autoscaler's loops", func() bool { return loops() >= wanted })
}

func (c *cluster) withinLoops(count int, what string, holds func() bool) {
	c.t.Helper()
	for ; !holds(); count-- {
		if count == 0 {
			c.t.Fatalf("too many loops went by before %s", what)
		}
		c.awaitLoops(1)
	}
}

const pods = "/api/v1/namespaces/default/pods"

// createPod asks for the resources, on a node with the labels. It tolerates GPU taints.
func (c *cluster) createPod(name string, resources, selector object) {
	c.t.Helper()
	tolerations := []object{
		{"key": "nvidia.com/gpu", "operator": "Equal", "value": "present"},
		{"key": "amd.com/gpu", "operator": "Equal", "value": "present"}}
	must(c.t, c.api("POST", pods, object{
		"metadata": object{"name": name},
		"spec": object{"terminationGracePeriodSeconds": 0, "nodeSelector": selector, "tolerations": tolerations,
			"containers": []object{{"name": "main", "image": "none", "resources": object{"limits": resources}}}},
	}, nil))
}

func (c *cluster) deletePod(name string) { must(c.t, c.api("DELETE", pods+"/"+name, nil, nil)) }

// poolOfPod waits until the pod is bound, and returns the pool of its node.
func (c *cluster) poolOfPod(name string) string {
	c.t.Helper()
	var pod struct{ Spec struct{ NodeName string } }
	eventually(c.t, "pod "+name+" to be bound", func() bool {
		return c.api("GET", pods+"/"+name, nil, &pod) == nil && pod.Spec.NodeName != ""
	})
	for id, pool := range c.state().Pools {
		for _, m := range pool.Machines {
			if m.Name == pod.Spec.NodeName {
				return id
			}
		}
	}
	return ""
}

func (c *cluster) awaitSize(pool string, size int) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint(pool, " to have ", size, " machines"), func() bool {
		state, exists := c.state().Pools[pool]
		return exists && state.Size == size && len(c.live(pool)) == size
	})
}
