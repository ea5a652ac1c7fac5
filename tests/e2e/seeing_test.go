package e2e

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAlertsDashboardAndManualUseTheNamesReallyExported(t *testing.T) {
	t.Parallel()
	need(t, "promtool")
	c := startCluster(t, "basic.yaml")
	c.limitCores(64)
	// A token and certificates, so that everything that can expire is there.
	c.install(object{"layout": "standalone", "learnTemplates": true, "config": object{"ociEndpoint": c.url},
		"checkLimits": true, "expander": object{"enabled": true},
		"pools":    "0:5:" + computePool + ",0:5:" + okePool,
		"families": []object{{"name": "general", "base": okePool, "max": 1}},
		"oci":      object{"auth": "security-token", "profile": "SESSION", "secretName": c.credentialsSecret()}})
	p := c.placePod(release)
	p.runProvider(p.Spec.Containers[0])
	var page string
	eventually(t, "a headroom", func() bool {
		page = fetchText(p.url(8087, "/metrics"))
		return strings.Contains(page, "pool_headroom")
	})
	lint := exec.Command("promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(page)
	if output, err := lint.CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	must(t, json.Unmarshal([]byte(readFile(chart+"/files/dashboard.json")), &dashboard))
	var queries []object
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, object{"record": "panel", "expr": target.Expr})
		}
	}
	expect(t, "the dashboard has queries", len(queries) > 0, true)
	rules := string(got(json.Marshal(object{"groups": []object{{"name": "dashboard", "rules": queries}}})))
	succeed(t, nil, "promtool", "check", "rules", "--lint=none", chart+"/files/alerts.yaml", writeFile(t, "rules.json", rules))
	succeed(t, nil, "promtool", "test", "rules", got(filepath.Abs("testdata/alerts.yaml")))

	for _, name := range regexp.MustCompile(`oci_autoscaler_\w+`).FindAllString(rules+readFile(chart+"/files/alerts.yaml"), -1) {
		expectText(t, page, "(?m)^"+name+"[{ ]")
	}
	manual := readFile("../../docs/operations.md")
	for _, family := range regexp.MustCompile(`# TYPE oci_autoscaler_(\w+)`).FindAllStringSubmatch(page, -1) {
		expect(t, "the manual has "+family[1], strings.Contains(manual, "`"+family[1]+"`"), true)
	}
}

func TestExplainPrintsTheOverrideThatClosesTheGap(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "basic.yaml")
	c.post("pools/"+okePool, object{"size": 3,
		"fields": object{"freeformTags": object{"cluster-autoscaler/node-template/label/a": "tier=batch"}}})
	c.post("pools/"+computePool, object{"size": 1})
	eventually(t, "machines", func() bool {
		return len(c.live(okePool)) == 3 && len(c.live(computePool)) == 1 && c.live(computePool)[0].State == "running"
	})
	kind := publishedNode(object{"name": "oke", "team": "ml", "no": "007"})
	kind.taints = []object{{"key": "dedicated", "value": "ml", "effect": "NoSchedule"}}
	for _, m := range c.live(okePool)[1:] {
		must(t, c.api("POST", "/api/v1/nodes", kind.node(m), nil))
	}
	// It lacks the pool's initial label, so it is outdated.
	must(t, c.api("POST", "/api/v1/nodes", publishedNode(nil).node(c.live(okePool)[0]), nil))
	command := func(arguments ...string) string {
		return succeed(t, []string{"OCI_CONFIG_FILE=" + c.configFile}, binary("oci-autoscaler-provider"), append(arguments,
			"--oci-endpoint="+c.url, "--kubeconfig="+c.kubeconfig, "--learn-templates=false", "--nodes=0:5:"+okePool, "--nodes=0:5:"+computePool)...)
	}
	checked := command("check")
	expectText(t, checked, c.live(computePool)[0].ID+".* matches no Node", "GetVnic")
	expect(t, "machines without a Node", strings.Count(checked, "matches no Node"), 1)

	_, comparison, _ := strings.Cut(command("template", "oke", "--explain"), "Compared with 2 ")
	expectText(t, comparison, `allocatable +memory +\w+ +29508936Ki`, `label +team +\(absent\) +ml`, `label +tier +batch +\(absent`)
	_, override, _ := strings.Cut(comparison, "--config file:\n")
	config := "--config=" + writeFile(t, "override.yaml", override)
	var before, after struct {
		Node       node
		Comparison struct{ Override object }
	}
	must(t, json.Unmarshal([]byte(command("template", "oke", "--explain", "-o", "json")), &before))
	expect(t, "there was something to override", len(before.Comparison.Override) > 0, true)
	must(t, json.Unmarshal([]byte(command("template", "oke", "--explain", config, "-o", "json")), &after))
	expect(t, "what is left to override", len(after.Comparison.Override), 0)
	expect(t, "memory", after.Node.Status.Allocatable["memory"], "29508936Ki")
	expect(t, "label", after.Node.Metadata.Labels["no"], "007")
	expect(t, "taint", after.Node.tainted("dedicated"), true)

	succeed(t, nil, "kubectl", "--kubeconfig="+c.kubeconfig, "create", "--dry-run=server", "--validate=strict",
		"--filename="+writeFile(t, "node.yaml", command("template", "oke", config)))
}
