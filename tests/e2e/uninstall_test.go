package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"
)

// What the provider keeps in the cluster: its certificates over the years, and nothing after an uninstall.

// ageingCertificate is its own CA, and serves either side.
func ageingCertificate(left time.Duration) object {
	key := got(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	fields := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(left),
		DNSNames: []string{release + "." + namespace + ".svc"}, IsCA: true, BasicConstraintsValid: true}
	fields.Subject.CommonName = "ageing"
	text := func(kind string, bytes []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: bytes}))
	}
	certificate := text("CERTIFICATE", got(x509.CreateCertificate(rand.Reader, fields, fields, key.Public(), key)))
	return object{"ca.crt": certificate, "tls.crt": certificate, "tls.key": text("PRIVATE KEY", got(x509.MarshalPKCS8PrivateKey(key)))}
}

// handshake is as an autoscaler's that has read those files.
func (p *pod) handshake(files map[string]string) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(files["ca.crt"]))
	connection, err := tls.Dial("tcp", fmt.Sprint("127.0.0.1:", p.ports[8086]), &tls.Config{RootCAs: roots, NextProtos: []string{"h2"},
		ServerName: release + "." + namespace + ".svc", Certificates: []tls.Certificate{got(tls.X509KeyPair([]byte(files["tls.crt"]), []byte(files["tls.key"])))}})
	if err != nil {
		return err
	}
	defer connection.Close()
	// A server refuses a client's certificate only after the handshake.
	must(p.t, connection.SetDeadline(time.Now().Add(time.Minute)))
	_, err = connection.Read(make([]byte, 1))
	return err
}

func (c *cluster) standalone() object {
	return object{"layout": "standalone", "config": object{"ociEndpoint": c.url, "defaults": object{"gpu": object{"stack": "hami"}}},
		"pools": []string{"0:5:" + nodePool("a10")}, "oci": object{"auth": "api-key", "secretName": c.credentialsSecret()}}
}

func TestCertificatesThatHelmMadeAreKeptAndThenRenewed(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "gpus.yaml")
	files := ageingCertificate(300 * 24 * time.Hour)
	for _, role := range []string{"server", "client"} {
		must(t, c.api("POST", "/api/v1/namespaces/"+namespace+"/secrets", object{"type": "kubernetes.io/tls", "stringData": files,
			"metadata": object{"name": release + "-" + role + "-tls", "labels": object{"app.kubernetes.io/managed-by": "Helm"},
				"annotations": object{"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": namespace}}}, nil))
	}
	old, values := c.dataOf("secrets", release+"-client-tls"), c.standalone()
	c.install(values)
	c.install(values)
	expect(t, "the client's certificate after upgrades", c.dataOf("secrets", release+"-client-tls"), old)

	p := c.placePod(release)
	p.runProvider(p.Spec.Containers[0])
	// So little time is left that the second step follows the first at once.
	p.provider.await(t, "(?s)server-tls.*client-tls.*server-tls")
	renewed := c.dataOf("secrets", release+"-client-tls")
	expect(t, "a new certificate", renewed["tls.crt"] != old["tls.crt"], true)
	eventually(t, "the new certificate to be served", func() bool { return p.handshake(old) != nil })
	must(t, p.handshake(renewed))
	c.install(values)
	expect(t, "the client's certificate after another upgrade", c.dataOf("secrets", release+"-client-tls"), renewed)
}

func TestAnUninstallLeavesNoMarkAndNoSecret(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "gpus.yaml")
	c.install(c.standalone())
	p := c.placePod(release)
	p.runProvider(p.Spec.Containers[0])
	must(t, p.handshake(c.dataOf("secrets", release+"-client-tls")))
	c.provider.kill()

	// As the provider's other tests see it leave them.
	const terminating = "ignore-taint.cluster-autoscaler.kubernetes.io/oke-impending-node-termination"
	const disabled = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
	marked := gpuNode("nvidia.com", nil, object{"nvidia.com/gpumem": "92k", "nvidia.com/gpucores": "399"})
	marked.taints = append(marked.taints, object{"key": terminating, "effect": "NoSchedule"})
	marked.annotations = object{"oci-autoscaler/set-termination-taint": "true", "oci-autoscaler/set-scale-down-disabled": "true", disabled: "true",
		"oci-autoscaler/set-hami-totals": "nvidia.com/gpumem=92000,nvidia.com/gpucores=400", "oci-autoscaler/revision": "v1:0123456789abcdef x"}
	others := publishedNode(nil)
	others.annotations = object{disabled: "true"}
	for name, kind := range map[string]nodeKind{"marked": marked, "others": others} {
		must(t, c.register(kind, machine{ID: name, Name: name, Address: "192.0.2.1"}))
	}

	helm := start(t, []string{"HOME=" + t.TempDir()}, "helm", "uninstall", release, "--kubeconfig="+c.kubeconfig, "--namespace="+namespace)
	const path = "/apis/batch/v1/namespaces/" + namespace + "/jobs/" + release + "-clean-up"
	var job struct {
		Spec struct{ Template podTemplate }
	}
	eventually(t, "the Job", func() bool { return c.api("GET", path, nil, &job) == nil })
	cleaner := &pod{cluster: c, podTemplate: job.Spec.Template}
	expectText(t, succeed(t, cleaner.environment(cleaner.Spec.Containers[0]), binary("oci-autoscaler-provider"), cleaner.Spec.Containers[0].Args...),
		`marks on 1 Node\(s\), 0 stand-in\(s\) and 2 Secret`)
	now := time.Now().UTC().Format(time.RFC3339)
	must(t, c.api("PATCH", path+"/status", object{"status": object{"startTime": now, "completionTime": now, "succeeded": 1,
		"conditions": []object{{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}}}}, nil))
	helm.await(t, "uninstalled")

	node := c.node("marked")
	expect(t, "annotations", len(node.Metadata.Annotations), 0)
	expect(t, "our taint", node.tainted(terminating), false)
	expect(t, "OKE's taint", node.tainted("nvidia.com/gpu"), true)
	expect(t, "our total, and someone else's", node.Status.Allocatable["nvidia.com/gpumem"]+"/"+node.Status.Allocatable["nvidia.com/gpucores"], "/399")
	expect(t, "someone else's annotation", c.node("others").Metadata.Annotations[disabled], "true")
	left := c.kubectl("get", "secrets,serviceaccounts,clusterroles,clusterrolebindings", "--namespace="+namespace, "--output=name")
	expect(t, "objects of the release", strings.Contains(left, release), false)
}
