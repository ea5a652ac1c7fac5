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

const podsPerNode = 30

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
func (b *bench) startKubernetes(t *tenancy) string {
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
	containers := []object{{"resources": object{"requests": object{"cpu": "100m", "memory": "256Mi"}}}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/nodes", serveObjects(len(names), func(index int) object { return nodes[names[index]] }))
	routes.HandleFunc("GET /api/v1/pods", serveObjects(len(names)*podsPerNode, func(index int) object {
		return object{"metadata": object{"namespace": "default", "name": fmt.Sprint("workload-5d8f7c9b6-", index)},
			"spec": object{"nodeName": names[index/podsPerNode], "containers": containers}}
	}))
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
