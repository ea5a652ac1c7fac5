package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
)

const hostname = "kubernetes.io/hostname"

// randomRules has each kind of constraint now and then, and names the kinds that it has.
func randomRules(r *rand.Rand, app string) (spec object, kinds []string) {
	container := object{"name": "main", "image": "none", "resources": object{"requests": object{
		"cpu": pick(r, "0", "100m", "100m", "1", "2500m"), "memory": pick(r, "1Gi", "1Gi", "1Gi", "9Gi")}}}
	affinity := object{}
	spec = object{"terminationGracePeriodSeconds": 0, "containers": []object{container}, "affinity": affinity}
	sometimes := func(kind string, odds int, in object, key string, value any) {
		if r.IntN(odds) == 0 {
			in[key], kinds = value, append(kinds, kind)
		}
	}
	selector := func() object {
		return pick(r, object{"matchLabels": object{"app": app}}, object{"matchLabels": object{"app": pick(r, "a", "b", "c", "d")}},
			object{"matchExpressions": []object{{"key": "app", "operator": pick(r, "In", "NotIn"), "values": []string{"a", pick(r, "b", "c")}}}})
	}
	const required = "requiredDuringSchedulingIgnoredDuringExecution"
	terms := func() object {
		term := func() object {
			return object{"labelSelector": selector(), "topologyKey": pick(r, hostname, hostname, zone, "disk")}
		}
		return object{required: []object{term(), term()}[:pick(r, 1, 1, 1, 2)]}
	}
	spread := func(key string) object {
		return object{"maxSkew": pick(r, 1, 1, 2), "topologyKey": key, "labelSelector": selector(), "minDomains": pick[any](r, nil, nil, 4),
			"whenUnsatisfiable": "DoNotSchedule", "nodeTaintsPolicy": pick[any](r, nil, "Honor"), "nodeAffinityPolicy": pick[any](r, nil, "Ignore")}
	}
	sometimes("selector", 6, spec, "nodeSelector", pick(r, object{"disk": "ssd"}, object{zone: "1"}, object{"disk": "ssd", zone: "0"}))
	sometimes("node affinity", 6, affinity, "nodeAffinity", object{required: object{"nodeSelectorTerms": []object{
		{"matchExpressions": []object{{"key": zone, "operator": pick(r, "In", "NotIn", "Gt"), "values": []string{pick(r, "0", "1", "2")}}}}}}})
	sometimes("toleration", 2, spec, "tolerations", []object{{"key": "team", "operator": "Equal", "value": pick(r, "x", "x", "y")}})
	sometimes("affinity", 4, affinity, "podAffinity", terms())
	sometimes("anti-affinity", 4, affinity, "podAntiAffinity", terms())
	sometimes("spread", 2, spec, "topologySpreadConstraints", []object{spread(pick(r, zone, zone, "disk")), spread(hostname)}[r.IntN(2):][:1])
	sometimes("host port", 4, container, "ports", []object{{"containerPort": 80, "hostPort": 80, "protocol": pick(r, "TCP", "TCP", "UDP")}})
	sometimes("volume", 6, spec, "volumes", []object{{"name": "data", "persistentVolumeClaim": object{"claimName": fmt.Sprint("zone-", r.IntN(3))}}})
	return spec, kinds
}

// Each pod is put on an old node, for which nothing may be bought. It is then evicted as the
// autoscaler would evict it, and stays wherever the scheduler puts it, among the next ones' neighbours.
func TestPlanAgreesWithTheSchedulerOnWhetherAPodCanMove(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "gpus.yaml")
	pool := c.addPool("old", 1, nil, sizedNode(16))
	old := c.live(pool)[0]
	kind := sizedNode(16)
	kind.labels = object{zone: "0", "disk": "ssd"}
	must(t, c.register(kind, old))
	for i := range 5 {
		other := sizedNode(4)
		other.labels, other.allocatable["memory"] = object{zone: fmt.Sprint(i % 3)}, "14Gi"
		if i%2 == 0 {
			other.labels["disk"] = pick(rand.New(rand.NewPCG(uint64(i), 0)), "ssd", "ssd", "hdd")
		}
		if i >= 3 {
			other.taints = []object{{"key": "team", "value": "x", "effect": "NoSchedule"}}
		}
		must(t, c.register(other, machine{ID: fmt.Sprint("aws:///other-", i), Name: fmt.Sprint("other-", i), Address: "192.0.2.1"}))
	}
	for i := range 3 {
		name, size := fmt.Sprint("zone-", i), object{"storage": "1Gi"}
		must(t, c.api("POST", "/api/v1/persistentvolumes", object{"metadata": object{"name": name}, "spec": object{
			"accessModes": []string{"ReadWriteMany"}, "capacity": size, "local": object{"path": "/data"}, "claimRef": object{"namespace": "default", "name": name},
			"nodeAffinity": object{"required": object{"nodeSelectorTerms": []object{{"matchExpressions": []object{
				{"key": zone, "operator": "In", "values": []string{fmt.Sprint(i)}}}}}}}}}, nil))
		must(t, c.api("POST", "/api/v1/namespaces/default/persistentvolumeclaims", object{
			"metadata": object{"name": name, "annotations": object{"pv.kubernetes.io/bind-completed": "yes"}},
			"spec":     object{"volumeName": name, "accessModes": []string{"ReadWriteMany"}, "resources": object{"requests": size}}}, nil))
	}
	config := writeFile(t, "config.yaml", `{nodes: ["0:1:`+pool+`"], defaults: {replace: {olderThan: 1ms}}, autoscalerArg: [--max-nodes-total=1]}`)
	taint := func(taints []object) {
		must(t, c.api("PATCH", "/api/v1/nodes/"+old.Name, object{"spec": object{"taints": taints}}, nil))
	}

	count, err := strconv.Atoi(os.Getenv("GENERATED_PODS"))
	if err != nil {
		count = 120
	}
	r := rand.New(rand.NewPCG(1, 2))
	var residents []string
	// By kind of constraint, how many pods that had it could and could not move.
	tally := map[string]*[2]int{}
	for i := range count {
		name, app := fmt.Sprint("pod-", i), pick(r, "a", "b", "c", "d")
		spec, kinds := randomRules(r, app)
		manifest := object{"spec": spec, "metadata": object{"name": name, "labels": object{"app": app},
			"annotations": object{"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}}}
		taint(nil)
		spec["nodeName"] = old.Name
		must(t, c.api("POST", pods, manifest, nil))
		output, err := c.inspect("plan", "-o", "json", "--config="+config, "--kubeconfig="+c.kubeconfig)
		var plan struct{ Proposed, Blocked []object }
		if err != nil || json.Unmarshal([]byte(output), &plan) != nil || len(plan.Proposed)+len(plan.Blocked) != 1 {
			t.Fatal(err, output)
		}

		taint([]object{{"key": "ToBeDeletedByClusterAutoscaler", "effect": "NoSchedule"}})
		c.deletePod(name)
		delete(spec, "nodeName")
		moved := c.schedules(manifest)
		if moved != (len(plan.Proposed) == 1) {
			t.Errorf("the scheduler says %v of %s, and plan %s", moved, got(json.Marshal(manifest)), output)
		}
		for _, kind := range append(kinds, "any") {
			if tally[kind] == nil {
				tally[kind] = &[2]int{}
			}
			tally[kind][map[bool]int{false: 1}[moved]]++
		}
		if residents = append(residents, name); !moved || len(residents) > 9 {
			at := map[bool]int{false: len(residents) - 1}[moved]
			c.deletePod(residents[at])
			residents = append(residents[:at], residents[at+1:]...)
		}
	}
	for kind, counts := range tally {
		t.Logf("%s: %d moved, %d did not", kind, counts[0], counts[1])
		expect(t, "pods with "+kind+" went both ways", counts[0] > 0 && counts[1] > 0, true)
	}
}

// schedules creates the pod, and waits for the scheduler's verdict.
func (c *cluster) schedules(manifest object) bool {
	// It hears of Nodes and of pods by separate watches. This gives the first time to catch up.
	for _, pod := range []object{{"metadata": object{"name": "ahead"}, "spec": object{"nodeSelector": object{"no": "node"},
		"containers": []object{{"name": "main", "image": "none"}}}}, manifest} {
		name := pod["metadata"].(object)["name"].(string)
		must(c.t, c.api("POST", pods, pod, nil))
		var state struct {
			Status struct{ Conditions []struct{ Status string } }
		}
		eventually(c.t, "the scheduler's verdict", func() bool {
			return c.api("GET", pods+"/"+name, nil, &state) == nil && len(state.Status.Conditions) > 0
		})
		if name != "ahead" {
			return state.Status.Conditions[0].Status == "True"
		}
		c.deletePod(name)
	}
	return false
}
