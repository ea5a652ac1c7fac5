package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"time"
)

// A workload's replicas are on different nodes. Every tenth workload is a StatefulSet, whose pods have
// labels and volumes of their own, and every fifth spreads over the nodes.
const replicas = 50

// load is what runs on each node, which has 8 CPUs.
type load struct {
	pods int
	cpu  string
}

// At 5,000 nodes these are 50,000 pods, and the 150,000 that Kubernetes supports.
var usualLoad, heaviestLoad = load{10, "720m"}, load{30, "240m"}

func workloadName(index int) string   { return fmt.Sprint("workload-", index) }
func namespaceOf(workload int) string { return fmt.Sprint("team-", workload%40) }

func podAt(index int, node, cpu string) object {
	workload := index / replicas
	name, kind := fmt.Sprint(workloadName(workload), "-5d8f7c9b6-", index), "ReplicaSet"
	selector := object{"app.kubernetes.io/name": workloadName(workload)}
	labels := object{"app.kubernetes.io/name": workloadName(workload), "app.kubernetes.io/managed-by": "Helm", "pod-template-hash": "5d8f7c9b6"}
	spec := object{"nodeName": node, "containers": []object{{"resources": object{"requests": object{"cpu": cpu, "memory": fmt.Sprint(200+workload%100, "Mi")}}}},
		"tolerations": []object{{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300},
			{"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}}}
	if workload%10 == 0 {
		kind, labels["statefulset.kubernetes.io/pod-name"] = "StatefulSet", name
		spec["volumes"] = []object{{"persistentVolumeClaim": object{"claimName": fmt.Sprint("data-", index)}}}
	}
	if workload%5 == 1 {
		spec["topologySpreadConstraints"] = []object{{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname",
			"whenUnsatisfiable": "DoNotSchedule", "labelSelector": object{"matchLabels": selector}}}
	}
	return object{"spec": spec, "metadata": object{"namespace": namespaceOf(workload), "name": name, "labels": labels,
		"ownerReferences": []object{{"kind": kind, "controller": true}}}}
}

func serveWorkloads(routes *http.ServeMux, nodes []string, each load) {
	pods := len(nodes) * each.pods
	routes.HandleFunc("GET /api/v1/pods", serveObjects(pods, func(index int) object { return podAt(index, nodes[index%len(nodes)], each.cpu) }))
	routes.HandleFunc("GET /apis/policy/v1/poddisruptionbudgets", serveObjects(pods/replicas, func(index int) object {
		return object{"metadata": object{"namespace": namespaceOf(index), "name": workloadName(index)}, "status": object{"disruptionsAllowed": 1},
			"spec": object{"selector": object{"matchLabels": object{"app.kubernetes.io/name": workloadName(index)}}}}
	}))
	podOf := func(volume int) int { return volume/replicas*10*replicas + volume%replicas }
	volumeName := func(volume int) string { return fmt.Sprintf("csi-%036d", volume) }
	routes.HandleFunc("GET /api/v1/persistentvolumeclaims", serveObjects(pods/10, func(index int) object {
		return object{"metadata": object{"namespace": namespaceOf(podOf(index) / replicas), "name": fmt.Sprint("data-", podOf(index))},
			"spec": object{"volumeName": volumeName(index)}}
	}))
	routes.HandleFunc("GET /api/v1/persistentvolumes", serveObjects(pods/10, func(index int) object {
		return object{"metadata": object{"name": volumeName(index)}, "spec": object{"nodeAffinity": object{"required": object{"nodeSelectorTerms": []object{
			{"matchExpressions": []object{{"key": "topology.kubernetes.io/zone", "operator": "In", "values": []string{"US-ASHBURN-AD-1"}}}}}}}}}
	}))
}

// serveObjects answers lists of that many objects in pages, and watches in which nothing changes.
func serveObjects(count int, at func(index int) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		number := func(name string) int {
			value, _ := strconv.Atoi(r.FormValue(name))
			return value
		}
		if r.FormValue("watch") == "true" {
			time.Sleep(time.Duration(number("timeoutSeconds")) * time.Second)
			return
		}
		items, metadata := []object{}, object{"resourceVersion": "1"}
		end := min(count, number("continue")+number("limit"))
		for index := number("continue"); index < end; index++ {
			items = append(items, at(index))
		}
		if end < count {
			metadata["continue"] = fmt.Sprint(end)
		}
		_ = json.NewEncoder(w).Encode(object{"metadata": metadata, "items": items})
	}
}

// startKubernetes serves the tenancy's Nodes and pods on them, keeps nothing that is written, and
// returns a kubeconfig.
func (b *bench) startKubernetes(t *tenancy, each load) string {
	amounts := object{"cpu": "8", "memory": "31Gi", "pods": "110", "ephemeral-storage": "32Gi"}
	created := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	var names []string
	nodes := map[string]object{}
	for _, pool := range t.pools {
		for _, node := range t.nodes[pool] {
			names = append(names, node.Name)
			nodes[node.Name] = object{"spec": object{"providerID": node.ProviderID},
				"metadata": object{"name": node.Name, "resourceVersion": "1", "creationTimestamp": created, "labels": node.Labels, "annotations": node.Annotations},
				"status":   object{"capacity": amounts, "allocatable": amounts, "conditions": []object{{"type": "Ready", "status": "True"}}}}
		}
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/nodes", serveObjects(len(names), func(index int) object { return nodes[names[index]] }))
	serveWorkloads(routes, names, each)
	routes.HandleFunc("/", serveObjects(0, nil))
	listener := got(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		panic((&http.Server{Handler: routes, TLSConfig: b.front.tlsConfig()}).ServeTLS(listener, "", ""))
	}()

	entry := func(kind string, fields object) []object { return []object{{"name": "bench", kind: fields}} }
	return writeFile(filepath.Join(t.folder, "kubeconfig"), got(json.Marshal(object{"current-context": "bench",
		"contexts": entry("context", object{"cluster": "bench", "user": "bench"}),
		"users":    entry("user", object{"token": "none"}),
		"clusters": entry("cluster", object{"certificate-authority": b.front.certificate,
			"server": fmt.Sprint("https://localhost:", listener.Addr().(*net.TCPAddr).Port)})})))
}
