package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryYAMLExampleInTheManualIsAccepted(t *testing.T) {
	t.Parallel()
	need(t, "helm")
	sim := startSimulator(t, "recipes.yaml")
	// The change of shape that one pod waits for.
	sim.post("pools/"+nodePool("general"), object{"fields": object{"nodeShapeConfig": object{"ocpus": 16}}})
	flags := []string{"--oci-endpoint=" + sim.url}
	for id := range sim.state().Pools {
		flags = append(flags, "--nodes=0:1:"+id)
	}
	provider := func(arguments ...string) (string, error) {
		return run(t, []string{"OCI_CONFIG_FILE=" + sim.configFile}, binary("oci-autoscaler-provider"), append(arguments, flags...)...)
	}
	examples := 0
	for _, page := range append(got(filepath.Glob("../../docs/*.md")), "../../README.md") {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile(page), -1) {
			examples++
			// These are no settings, and gpu_jobs_test.go runs them.
			if slices.Contains(jobExamples()[1:], block[1]) {
				continue
			}
			file := writeFile(t, "example.yaml", block[1])
			// Each is one of these: a pod, chart values, the provider's settings or a catalogue.
			if strings.Contains(block[1], "apiVersion:") {
				output, err := provider("why", "-f", file)
				if err != nil || !strings.Contains(output, "can wake") || strings.Contains(output, "can wake no pool") {
					t.Errorf("%s: this pod wakes no pool (%v):\n%s\n%s", page, err, block[1], output)
				}
				continue
			}
			asValues, notValues := run(t, nil, "helm", "template", chart, "--kube-version=1.34.0", valuesFile(t), "--values="+file)
			asSettings, notSettings := provider("groups", "--config="+file)
			asCatalog, notCatalog := provider("groups", "--catalog="+file)
			if notValues != nil && notSettings != nil && notCatalog != nil {
				t.Errorf("%s:\n%s\n%s", page, block[1], fmt.Sprint(asValues, asSettings, asCatalog))
			}
		}
	}
	expect(t, "examples were found", examples > 15, true)
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	anchor := strings.NewReplacer(" ", "-", "`", "", ",", "", ".", "", ":", "", "'", "")
	for _, page := range append(got(filepath.Glob("../../docs/*.md")), got(filepath.Glob("../../*.md"))...) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(readFile(page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if link[2] == "" {
				_, err := os.Stat(target)
				expect(t, page+" links to "+link[0], err, nil)
				continue
			}
			found := false
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(readFile(target), -1) {
				found = found || anchor.Replace(strings.ToLower(heading[1])) == link[2]
			}
			expect(t, page+" links to "+link[0], found, true)
		}
	}
}
