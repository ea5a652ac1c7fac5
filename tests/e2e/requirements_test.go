package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func byRequirements(name string, more object) object {
	family := object{"name": name, "base": nodePool("base"), "max": 50, "requirements": object{}}
	maps.Copy(family, more)
	return family
}

func TestEachPodGetsAMachineNearItsSizeInOneDecision(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c, w := startDayCluster(t)
		p := c.plainInstall(autoscaler, object{"pools": []string{}, "families": []object{
			byRequirements("general", object{"domains": []string{"AD-1"}})}})
		// Each leaves its node too little for the next. The DaemonSet and OKE's reserves take about half a CPU.
		for i, step := range []struct{ cpus, machine string }{{"1", "E4:2x4@1"}, {"7", "E4:8x8@1"}, {"50", "E4:56x56@1"}} {
			app := "cpus-" + step.cpus
			w.deploy(app, 1, object{"cpu": step.cpus, "memory": "1Gi"}, nil)
			w.awaitReady(app, 1)
			_, kinds := c.fleet()
			expectText(t, strings.Join(kinds, " "), step.machine)
			expect(t, "launches", c.allLaunches(), i+1)
			expect(t, "decisions", strings.Count(p.provider.log(), "expander: chose"), i+1)
		}
	})
}

func TestABurstStopsAtTheMoneyLimitAndTeamsKeepToTheirNodes(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		c, w := startDayCluster(t)
		values := object{"pools": []string{}, "limits": object{"pricePerHour": 1}, "families": []object{
			byRequirements("general", nil),
			byRequirements("shop", object{"labels": object{"team": "shop"}, "taints": []string{"team=shop:NoSchedule"}})}}
		p := c.plainInstall(autoscaler, values)
		w.deploy("till", 1, object{"cpu": "1", "memory": "1Gi"}, object{"nodeSelector": object{"team": "shop"},
			"tolerations": []object{{"key": "team", "value": "shop"}}})
		w.awaitReady("till", 1)
		expectText(t, c.kubectl("get", "nodes", "--selector=team=shop", "--output=jsonpath={.items[*].spec.taints}"), `"key":"team","value":"shop"`)

		w.deploy("burst", 120, object{"cpu": "1", "memory": "2Gi"}, nil)
		eventually(t, "the limit to be near", func() bool { price, _ := c.fleet(); return price > .95 })
		eventually(t, "the pods to fill the nodes", func() bool { started, _ := w.counts("burst"); return started >= 50 })
		p.awaitLoops(8)
		price, _ := c.fleet()
		expect(t, fmt.Sprint(price, " an hour is within the limit"), price <= 1, true)

		command := func(arguments ...string) string {
			output, _ := c.inspect(append(arguments, "--kubeconfig="+c.kubeconfig, valuesFile(t, values))...)
			return output
		}
		var waiting string
		for _, pod := range c.listPods() {
			if pod.Spec.NodeName == "" {
				waiting = pod.Metadata.Name
			}
		}
		expectText(t, command("why", "default/"+waiting), "can wake no pool", "the limit pricePerHour: 1 on all pools leaves no room")
		expectText(t, command("cost"), fmt.Sprintf("The machines cost %.3f an hour", price), `shop +0\.031 +23\.06 +3% +\d+%`)
		expectText(t, command("cost", "--by=label:app"), `(?s)\nburst +0\.[89].*\ntill +0\.0.*\n\(idle\) +0\.`)
	})
}
