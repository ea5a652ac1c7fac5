package e2e

import (
	"maps"
	"strings"
	"sync"
	"time"
)

// What a pool's real Nodes say of themselves. Never taken from the provider's template.
type nodeKind struct {
	labels      object
	taints      []object
	capacity    object
	allocatable object
	// "{id}" and "{name}" stand for the machine's. The default is OKE's: the bare OCID.
	providerID string
	// The Node has another name than the machine, and no provider id unless one is given.
	renamed     bool
	annotations object
	readyFor    time.Duration
	// A patch to its status, ten seconds after it registers.
	later object
}

// A published OKE node: VM.Standard.E5.Flex with 8 OCPUs and 32 GB.
func publishedNode(labels object) nodeKind {
	return nodeKind{
		labels:      labels,
		capacity:    object{"cpu": "16", "memory": "32859464Ki", "ephemeral-storage": "129886128Ki", "pods": "31"},
		allocatable: object{"cpu": "15783m", "memory": "29508936Ki", "ephemeral-storage": "119703055367", "pods": "31"},
	}
}

func (k nodeKind) nodeName(m machine) string {
	if k.renamed {
		return "host-" + strings.ReplaceAll(m.Address, ".", "-")
	}
	return m.Name
}

func (k nodeKind) node(m machine) object {
	m.Name = k.nodeName(m)
	labels := object{"kubernetes.io/hostname": m.Name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
	maps.Copy(labels, k.labels)
	providerID := m.ID
	if k.providerID != "" || k.renamed {
		providerID = strings.NewReplacer("{id}", m.ID, "{name}", m.Name).Replace(k.providerID)
	}
	ready := object{"type": "Ready", "status": "True", "lastTransitionTime": time.Now().Add(-k.readyFor).UTC().Format(time.RFC3339)}
	return object{
		"metadata": object{"name": m.Name, "labels": labels, "annotations": k.annotations},
		"spec":     object{"providerID": providerID, "taints": k.taints},
		"status": object{"capacity": k.capacity, "allocatable": k.allocatable, "conditions": []object{ready},
			"addresses": []object{{"type": "InternalIP", "address": m.Address}}},
	}
}

// runKubelets registers a Node for each machine that runs, and deletes it when the machine is gone.
func (c *cluster) runKubelets(kinds map[string]nodeKind) {
	registered, patchAt := map[string]bool{}, map[string]time.Time{}
	reconcile := func() {
		state, _ := c.tryState()
		for id, pool := range state.Pools {
			for _, m := range pool.Machines {
				if m.State == "running" && !registered[m.ID] {
					registered[m.ID] = c.api("POST", "/api/v1/nodes", kinds[id].node(m), nil) == nil
					patchAt[m.ID] = time.Now().Add(10 * time.Second)
				} else if at, due := patchAt[m.ID]; due && kinds[id].later != nil && time.Now().After(at) {
					delete(patchAt, m.ID)
					_ = c.api("PATCH", "/api/v1/nodes/"+kinds[id].nodeName(m)+"/status", kinds[id].later, nil)
				} else if m.State == "terminated" && registered[m.ID] {
					registered[m.ID] = c.api("DELETE", "/api/v1/nodes/"+kinds[id].nodeName(m), nil, nil) != nil
				}
			}
		}
	}
	reconcile()
	var running sync.WaitGroup
	running.Go(func() {
		for ; c.t.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
			reconcile()
		}
	})
	c.t.Cleanup(running.Wait)
}
