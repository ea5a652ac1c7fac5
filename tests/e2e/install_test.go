package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The chart, installed by real Helm into a real API server, and then run as it was rendered.

const (
	chart   = "../../charts/oci-autoscaler-provider"
	release = "oci-autoscaler-provider"
)

var hurry = []string{"--scale-down-unneeded-time=2s", "--scale-down-delay-after-add=0s", "--unremovable-node-recheck-timeout=1s",
	"--node-delete-delay-after-taint=0s", "--kube-client-qps=500", "--kube-client-burst=1000", "--v=4"}

func valuesFile(t testing.TB, layers ...object) string {
	values := object{"image": object{"repository": "example.com/provider"},
		"pools": []object{{"ocid": computePool, "min": 0, "max": 5}}}
	for _, layer := range layers {
		maps.Copy(values, layer)
	}
	return "--values=" + writeFile(t, "values.json", string(got(json.Marshal(values))))
}

func (c *cluster) helm(arguments ...string) string {
	c.t.Helper()
	return succeed(c.t, nil, "helm", append(arguments, "--kubeconfig="+c.kubeconfig, "--namespace="+namespace)...)
}

// install also upgrades. The pod must meet the restricted security standard.
func (c *cluster) install(values ...object) {
	c.t.Helper()
	must(c.t, c.api("PATCH", "/api/v1/namespaces/"+namespace,
		object{"metadata": object{"labels": object{"pod-security.kubernetes.io/warn": "restricted"}}}, nil))
	output := c.helm("upgrade", "--install", release, chart, valuesFile(c.t, values...))
	expect(c.t, "warnings", regexp.MustCompile("(?i)warning.*").FindString(output), "")
}

// credentialsSecret holds the simulator's keys, for each way of signing in that needs a Secret.
func (c *cluster) credentialsSecret() string {
	folder := filepath.Dir(c.configFile)
	read := func(name string) string {
		return strings.ReplaceAll(string(got(os.ReadFile(filepath.Join(folder, name)))), folder, "/etc/oci")
	}
	must(c.t, c.api("POST", "/api/v1/namespaces/"+namespace+"/secrets", object{"metadata": object{"name": "oci"},
		"stringData": object{"config": read("config"), "key.pem": read("key.pem"), "token": read("token"),
			"rpst": read("token"), "private.pem": read("key.pem")}}, nil))
	return "oci"
}

// check runs the command of the chart's notes, as `kubectl exec` would.
func (p *pod) check(c container) string {
	notes := p.helm("get", "notes", release)
	arguments := strings.Fields(regexp.MustCompile(`oci-autoscaler-provider (check .*)`).FindStringSubmatch(notes)[1])
	return succeed(p.t, p.environment(c), binary("oci-autoscaler-provider"), p.localiseAll(arguments)...)
}

func (c *cluster) scaleUpAndDown(selector object, pool string) {
	c.createPod("pod", large, selector)
	expect(c.t, "pool of the pod", c.poolOfPod("pod"), pool)
	c.deletePod("pod")
	c.awaitSize(pool, 0)
	expect(c.t, "refusals", regexp.MustCompile(".*is forbidden.*").FindString(c.autoscaler.log()+c.provider.log()), "")
}

func TestSidecarLayout(t *testing.T) {
	withAnyAutoscalers(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		c.post("pools/"+okePool, object{"fields": object{"freeformTags": object{"scale": "true"}}})
		c.runKubelets(basicNodes)
		values := object{
			"oci":        object{"auth": "api-key", "secretName": c.credentialsSecret()},
			"config":     object{"ociEndpoint": c.url, "defaults": object{"labels": object{"on": "true"}}},
			"patchNodes": object{"enabled": true},
			"discovery": []object{{"compartmentId": "ocid1.compartment.oc1..sim", "clusterId": "ocid1.cluster.oc1.iad.sim",
				"tags": object{"scale": true}, "max": 100000}},
			"autoscaler": object{"scanIntervalSeconds": 1, "extraArgs": hurry, "expanders": []string{"priority", "price"},
				"priorities": object{"20": []string{`.*instancepool.*`}, "10": []string{".*"}}}}
		c.install(values, object{"paused": true})
		p := c.placePod(release)
		provider := p.Spec.InitContainers[0]
		expect(t, "the provider's restart policy", provider.RestartPolicy, "Always")
		p.runProvider(provider)
		expectText(t, p.check(provider), "ok +compute", "ok +oke .* 0 to 100000", "is paused", "ok +kubernetes")

		c.install(values)
		expect(t, "the pod after a change of settings", c.podTemplate(release), p.podTemplate)
		p.mount()
		c.provider.await(t, "resumed")
		c.subtest(t, "with its autoscaler", func(t *testing.T) {
			if autoscaler == "" {
				t.Skip("CLUSTER_AUTOSCALER_BINS names no autoscaler")
			}
			p.runAutoscaler(p.Spec.Containers[0], autoscaler)
			c.autoscaler.await(t, "(?i)successfully acquired lease")
			// The other pool is cheaper, so this shows that the priorities were read.
			c.scaleUpAndDown(nil, computePool)
			c.scaleUpAndDown(onOKE, okePool)
		})
	})
}

func TestStandaloneLayout(t *testing.T) {
	withAnyAutoscalers(t, func(t *testing.T, autoscaler string) {
		c := startCluster(t, "basic.yaml")
		c.runKubelets(basicNodes)
		values := object{"layout": "standalone", "config": object{"ociEndpoint": c.url},
			"provider": object{"extraEnv": []object{{"name": "OCI_METADATA_BASE_URL", "value": c.url + "/opc/v2"}}}}
		c.install(values)
		p := c.placePod(release)
		p.runProvider(p.Spec.Containers[0])
		client := c.dataOf("secrets", release+"-client-tls")
		c.provider.kill()
		c.install(values, object{"serviceAccount": object{"name": "scaler"}})
		p = c.placePod(release)
		p.runProvider(p.Spec.Containers[0])
		expect(t, "the client's certificate after an upgrade", c.dataOf("secrets", release+"-client-tls"), client)
		c.provider.await(t, "serving mutual TLS")
		expectText(t, p.check(p.Spec.Containers[0]), "ok +compute")

		c.subtest(t, "under the upstream chart", func(t *testing.T) {
			upstream := os.Getenv("CLUSTER_AUTOSCALER_CHART")
			if autoscaler == "" || upstream == "" {
				t.Skip("this needs CLUSTER_AUTOSCALER_BINS and CLUSTER_AUTOSCALER_CHART")
			}
			arguments := []string{"install", "up", upstream, "--values=../../deploy/cluster-autoscaler-values.yaml",
				"--set=fullnameOverride=up", "--set=extraArgs.scan-interval=1s"}
			for _, flag := range hurry {
				arguments = append(arguments, "--set-string=extraArgs."+flag[2:])
			}
			c.helm(arguments...)
			other := c.placePod("up")
			var policy struct {
				Spec struct {
					Ingress []struct {
						From []struct {
							PodSelector struct{ MatchLabels map[string]string }
						}
					}
				}
			}
			must(t, c.api("GET", "/apis/networking.k8s.io/v1/namespaces/"+namespace+"/networkpolicies/"+release, nil, &policy))
			expect(t, "the NetworkPolicy admits it", selects(policy.Spec.Ingress[0].From[0].PodSelector.MatchLabels, other.Metadata.Labels), true)
			other.runAutoscaler(other.Spec.Containers[0], autoscaler, "HTTPS_PROXY="+p.serviceProxy(release))
			c.scaleUpAndDown(onCompute, computePool)
			expectText(t, c.provider.log(), "expander: chose compute")
			expectText(t, strings.Join(other.Spec.Containers[0].Command, " "), "--balance-similar-node-groups=false")
		})
	})
}

var withoutAccess = object{"patchNodes": object{"enabled": false}, "learnTemplates": false, "recordEvents": false, "dra": object{"enabled": false}}

func TestChartSignsInEveryOtherWay(t *testing.T) {
	t.Parallel()
	// The simulator's workload identity service has a fixed port, so it gets an address of its own.
	c := startCluster(t, "basic.yaml", "--workload-identity-host=127.0.6.1")
	secret, folder := c.credentialsSecret(), filepath.Dir(c.configFile)
	for _, oci := range []object{
		{"auth": "security-token", "secretName": secret, "profile": "SESSION"},
		{"auth": "resource-principal", "secretName": secret, "region": "us-ashburn-1"},
		{"auth": "workload-identity", "region": "us-ashburn-1"},
	} {
		c.install(withoutAccess, object{"layout": "standalone", "tls": object{"source": "existing", "existingSecret": secret}, "expander": object{"enabled": false}, "oci": oci, "config": object{"ociEndpoint": c.url},
			"catalog": object{"preemptibleFactor": 0.4},
			"provider": object{"extraEnv": []object{
				{"name": "KUBERNETES_SERVICE_HOST", "value": "127.0.6.1"},
				{"name": "OCI_KUBERNETES_SERVICE_ACCOUNT_CERT_PATH", "value": folder + "/ca.crt"},
				{"name": "OCI_KUBERNETES_SERVICE_ACCOUNT_TOKEN_PATH", "value": folder + "/pod-token"}}}})
		p := c.placePod(release)
		expect(t, "a token is mounted", p.token() != "", oci["auth"] == "workload-identity")
		expectText(t, p.check(p.Spec.Containers[0]), "ok +credentials", "ok +compute")
	}
}

func TestChartGrantsOnlyWhatIsSwitchedOn(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "basic.yaml")
	may := func(verb, resource, subresource string) bool {
		var review struct{ Status struct{ Allowed bool } }
		must(t, c.api("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", object{"spec": object{
			"user":               "system:serviceaccount:" + namespace + ":" + release,
			"resourceAttributes": object{"namespace": namespace, "verb": verb, "resource": resource, "subresource": subresource}}}, &review))
		return review.Status.Allowed
	}
	for _, step := range [][2]bool{{false, false}, {true, false}, {true, true}} {
		c.install(object{"layout": "standalone", "patchNodes": object{"enabled": step[0], "hamiTotals": step[1]}})
		eventually(t, "the rights to match", func() bool { return [2]bool{may("patch", "nodes", ""), may("patch", "nodes", "status")} == step })
		expect(t, "may delete Nodes or read Secrets", may("delete", "nodes", "") || may("get", "secrets", ""), false)
	}
	c.install(withoutAccess, object{"layout": "standalone", "learnTemplates": true})
	eventually(t, "the rights to match", func() bool { return may("get", "nodes", "") && !may("patch", "nodes", "") })
	expect(t, "may create any ConfigMap", may("create", "configmaps", ""), false)
	expect(t, "may create Events", may("create", "events", ""), false)
	c.install(object{"layout": "standalone"})
	eventually(t, "the right to create Events", func() bool { return may("create", "events", "") })
}

func TestPlainManifestIsTheChartsAndIsAccepted(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "basic.yaml")
	const manifest = "../../deploy/manifest.yaml"
	need(t, "helm")
	expect(t, manifest, string(got(os.ReadFile(manifest))), succeed(t, []string{"PATH=" + os.Getenv("PATH")}, "../../scripts/manifest"))
	succeed(t, nil, "kubectl", "--kubeconfig="+c.kubeconfig, "apply", "--validate=strict", "--filename="+manifest)
}

func TestChartRefusesTyposAndContradictions(t *testing.T) {
	t.Parallel()
	for setting, complaint := range map[string]string{
		"pool=1":                             "pool",
		"oci.auht=api-key":                   "auht",
		"config.defaults.lables.a=b":         "lables",
		"layout=both":                        "layout",
		"image.repository=":                  "set image.repository",
		"pools=null":                         "nothing to scale",
		"pools=5:1:" + okePool:               "min is above max",
		"pools=1:" + okePool:                 "is not min:max:ocid",
		"discovery=nodepoolTags:a":           "has no compartmentId",
		"discovery=max:3":                    "neither nodepoolTags",
		"enabled=false":                      "condition of a dependency",
		"pools[0].min=6":                     "min is above max",
		"pools[0].ocid=ocid1.instance.oc1.a": "ocid",
		"oci.auth=api-key":                   "needs oci.secretName",
		"oci.secretName=s":                   "not used with",
		"oci.auth=workload-identity":         "needs oci.region",
		"serviceAccount.create=false":        "needs serviceAccount.name",
		"patchNodes.enabled=false,config.defaults.gpu.publish=true":                         "needs patchNodes.enabled",
		"tls.source=cert-manager":                                                           "uses no certificates",
		"layout=standalone,tls.source=existing":                                             "go together",
		"autoscaler.expanders={priority}":                                                   "go together",
		"autoscaler.extraArgs={--nodes=0:1:ocid}":                                           "the chart sets",
		"expander.enabled=true,autoscaler.expanders={priority},autoscaler.priorities.1={a}": "only settle ties",
		"expander.enabled=true,autoscaler.extraArgs={--balance-similar-node-groups}":        "the chart sets",
	} {
		output, err := run(t, nil, "helm", "template", chart, "--kube-version=1.34.0", valuesFile(t), "--set="+setting)
		if err == nil || !strings.Contains(output, complaint) {
			t.Errorf("%s: wanted a refusal with %q, got %v: %.300s", setting, complaint, err, output)
		}
	}
}

func TestChartRendersWhatNeedsOtherOperators(t *testing.T) {
	t.Parallel()
	render := func(version string, values object) string {
		return succeed(t, nil, "helm", "template", release, chart, "--kube-version="+version, valuesFile(t, values))
	}
	expectText(t, render("v1.33.1+rke2r1", nil), `cluster-autoscaler:v1\.33\.\d+"`)
	for _, version := range []string{"1.33.0", "1.34.0", "1.35.0", "1.36.0"} {
		expectText(t, render(version, nil), "--address=unix:///etc/oci-socket/grpc", "address: unix:///etc/oci-socket/grpc")
	}
	expectText(t, render("1.37.1", nil), `cluster-autoscaler:v1\.37\.0"`)
	expectText(t, render("1.36.0", object{"unixSocket": false}), "--address=127.0.0.1:8086", "address: 127.0.0.1:8086")
	expectText(t, render("1.32.0", nil), "--address=127.0.0.1:8086")
	expectText(t, render("1.99.0", object{"autoscaler": object{"image": object{"tag": "mine"}}}), `cluster-autoscaler:mine"`)
	output, _ := run(t, nil, "helm", "template", chart, "--kube-version=1.99.0", valuesFile(t))
	expectText(t, output, "set autoscaler.image.tag")

	expectText(t, render("1.34.0", object{"layout": "standalone", "tls": object{"source": "cert-manager"},
		"monitoring": object{"serviceMonitor": true, "alerts": true, "dashboard": true, "labels": object{"release": "p"}}}),
		"secretName: "+release+"-server-tls", "secretName: "+release+"-client-tls", `dnsNames: \[`+release+`.default.svc\]`,
		"kind: ServiceMonitor", "kind: PrometheusRule", "release: p", "grafana_dashboard")
	expectText(t, render("1.34.0", object{"layout": "standalone", "tls": object{"source": "existing", "existingSecret": "mine"}}),
		`secretName: "mine"`)

	for _, values := range []object{{}, {"layout": "standalone"}, {"layout": "standalone", "tls": object{"source": "cert-manager"}}} {
		expect(t, "a second rendering is the same", render("1.34.0", values) == render("1.34.0", values), true)
	}
	expectText(t, render("1.34.0", object{"expander": object{"enabled": true},
		"autoscaler": object{"expanders": []string{"most-pods"}, "balancingLabels": []string{"family"}}}),
		"--expander=grpc,most-pods,least-waste\n", "--balance-similar-node-groups=true")
	expectText(t, render("1.34.0", nil), "--expander=grpc,least-waste\n", "--in-cluster", "--enable-dynamic-resource-allocation")
	expect(t, "an older autoscaler gets the flag for DRA", strings.Contains(render("1.34.0",
		object{"autoscaler": object{"image": object{"tag": "v1.33.6"}}}), "--enable-dynamic-resource-allocation"), false)
	expectText(t, render("1.37.0", nil), "--predicate-parallelism=1")
	expect(t, "an older autoscaler gets a flag that it may not know", strings.Contains(render("1.34.0", nil), "--predicate-parallelism"), false)
	for _, own := range []object{{"expanders": []string{"least-waste"}}, {"extraArgs": []string{"--balance-similar-node-groups"}}} {
		expectText(t, render("1.34.0", object{"autoscaler": own}), "--expander=least-waste\n", "--balance-similar-node-groups=true")
	}
	expectText(t, render("1.34.0", object{"splitOutdated": false, "checkLimits": false, "learnTemplates": false, "recordEvents": false}),
		"--split-outdated=false", "--check-limits=false", "--learn-templates=false", "--record-events=false")
	succeed(t, nil, "helm", "lint", "--strict", chart, "--kube-version=1.34.0", valuesFile(t))
}
