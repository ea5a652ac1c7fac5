package e2e

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"
)

const blockVolumes = "blockvolume.csi.oraclecloud.com"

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
	// It also has the labels in which OKE's Nodes differ.
	oke bool
	// It has the label of its machine's zone.
	zoned bool
}

// A published OKE node: VM.Standard.E5.Flex with 8 OCPUs and 32 GB.
func publishedNode(labels object) nodeKind {
	return nodeKind{
		labels:      labels,
		capacity:    object{"cpu": "16", "memory": "32859464Ki", "ephemeral-storage": "129886128Ki", "pods": "31"},
		allocatable: object{"cpu": "15783m", "memory": "29508936Ki", "ephemeral-storage": "119703055367", "pods": "31"},
	}
}

// kind is that of the Nodes which OKE would make for such a pool.
func (p madePool) kind() nodeKind {
	placement := p.NodeConfigDetails.PlacementConfigs[0]
	_, domain, _ := strings.Cut(placement.AvailabilityDomain, ":")
	kind, cpus := publishedNode(object{instanceType: p.NodeShape, zone: domain}), 2*p.NodeShapeConfig.Ocpus
	if strings.Contains(p.NodeShape, ".A1.") {
		kind.labels["kubernetes.io/arch"], cpus = "arm64", p.NodeShapeConfig.Ocpus
	}
	for _, label := range p.InitialNodeLabels {
		kind.labels[label.Key] = label.Value
	}
	if placement.PreemptibleNodeConfig != nil {
		kind.taints = []object{{"key": "oci.oraclecloud.com/oke-is-preemptible", "effect": "NoSchedule"}}
	}
	kind.capacity["cpu"], kind.allocatable["cpu"] = fmt.Sprint(cpus), fmt.Sprint(1000*cpus-100, "m")
	kind.capacity["memory"], kind.allocatable["memory"] = fmt.Sprint(1000*p.NodeShapeConfig.MemoryInGBs, "Mi"), fmt.Sprint(900*p.NodeShapeConfig.MemoryInGBs, "Mi")
	return kind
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
	if k.oke {
		maps.Copy(labels, object{"displayName": m.Name, "hostname": m.Name, "internal_addr": m.Address,
			"oci.oraclecloud.com/fault-domain": "FAULT-DOMAIN-1", "oci.oraclecloud.com/host.id": m.ID[len(m.ID)-8:],
			"oci.oraclecloud.com/host.rack_id": m.ID[len(m.ID)-4:]})
	}
	if k.zoned {
		_, labels[zone], _ = strings.Cut(m.Domain, ":")
	}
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

// changeKind is for the Nodes that register from now on.
func (c *cluster) changeKind(pool string, kind nodeKind) { c.changedKinds.Store(pool, kind) }

// register makes a CSINode too, as a kubelet does. One Node without it fails every loop of 1.37.
func (c *cluster) register(kind nodeKind, m machine) error {
	_ = c.api("POST", "/apis/storage.k8s.io/v1/csinodes", object{"metadata": object{"name": kind.nodeName(m)},
		"spec": object{"drivers": []object{{"name": blockVolumes, "nodeID": m.ID}}}}, nil)
	return c.api("POST", "/api/v1/nodes", kind.node(m), nil)
}

// runKubelets registers each machine that runs, and deletes the Node when the machine is gone.
func (c *cluster) runKubelets(given map[string]nodeKind) {
	kinds := map[string]nodeKind{}
	maps.Copy(kinds, given)
	registered, patchAt := map[string]bool{}, map[string]time.Time{}
	reconcile := func() {
		state, _ := c.tryState()
		for id, pool := range state.Pools {
			if kind, changed := c.changedKinds.Load(id); changed {
				kinds[id] = kind.(nodeKind)
			} else if pool.Made != nil {
				kinds[id] = pool.Made.kind()
			}
			for _, m := range pool.Machines {
				if m.State == "running" && !registered[m.ID] {
					registered[m.ID] = c.register(kinds[id], m) == nil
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
	test := c.t.Context()
	running.Go(func() {
		for ; test.Err() == nil; time.Sleep(200 * time.Millisecond) {
			reconcile()
		}
	})
	c.t.Cleanup(running.Wait)
}
