package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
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
	kind, cpus := publishedNode(object{instanceType: p.NodeShape, zone: domain}), p.cpus()
	if strings.Contains(p.NodeShape, ".A1.") {
		kind.labels["kubernetes.io/arch"] = "arm64"
	}
	for _, label := range p.InitialNodeLabels {
		kind.labels[label.Key] = label.Value
	}
	if placement.PreemptibleNodeConfig != nil {
		kind.taints = []object{{"key": "oci.oraclecloud.com/oke-is-preemptible", "effect": "NoSchedule"}}
	}
	kind.taints = append(kind.taints, p.bootTaints()...)
	kind.capacity["cpu"], kind.allocatable["cpu"] = fmt.Sprint(cpus), fmt.Sprint(1000*cpus-100, "m")
	kind.capacity["memory"], kind.allocatable["memory"] = fmt.Sprint(1000*p.NodeShapeConfig.MemoryInGBs, "Mi"), fmt.Sprint(900*p.NodeShapeConfig.MemoryInGBs, "Mi")
	return kind
}

func (p madePool) cpus() float64 {
	if strings.Contains(p.NodeShape, ".A1.") {
		return p.NodeShapeConfig.Ocpus
	}
	return 2 * p.NodeShapeConfig.Ocpus
}

// bootTaints are those that the user data hands to OKE's script, in the way that Oracle documents.
func (p madePool) bootTaints() (taints []object) {
	script, _ := base64.StdEncoding.DecodeString(p.NodeMetadata["user_data"])
	found := regexp.MustCompile(`(?m)^bash /var/run/oke-init.sh --kubelet-extra-args ".*--register-with-taints=([^ "]+)`).FindSubmatch(script)
	if found == nil {
		return nil
	}
	for taint := range strings.SplitSeq(string(found[1]), ",") {
		pair, effect, _ := strings.Cut(taint, ":")
		key, value, _ := strings.Cut(pair, "=")
		taints = append(taints, object{"key": key, "value": value, "effect": effect})
	}
	return taints
}

// sizedLikeOKE takes off what Oracle's page on reserving resources gives, and what Linux keeps.
func (k nodeKind) sizedLikeOKE(cpus, gb float64) nodeKind {
	// Each pair is where a band ends, and the share of it that is reserved.
	reserved := func(amount float64, bands ...[2]float64) (sum float64) {
		from := 0.0
		for _, band := range bands {
			sum += max(0, min(amount, band[0])-from) * band[1]
			from = band[0]
		}
		return sum
	}
	mib := gb*1024 - 600 - 19*gb
	free := mib - 200 - 1024*reserved(gb, [2]float64{4, .25}, [2]float64{8, .2}, [2]float64{16, .1}, [2]float64{128, .06}, [2]float64{1e6, .02})
	milli := 1000 * (cpus - .1 - reserved(cpus, [2]float64{1, .06}, [2]float64{3, .01}, [2]float64{5, .005}, [2]float64{1e6, .0025}))
	k.capacity = object{"cpu": fmt.Sprint(cpus), "memory": fmt.Sprintf("%.0fMi", mib), "ephemeral-storage": "37206272Ki", "pods": "110"}
	k.allocatable = object{"cpu": fmt.Sprintf("%.0fm", milli), "memory": fmt.Sprintf("%.0fMi", free), "ephemeral-storage": "33740664Ki", "pods": "110"}
	return k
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

// silence keeps the pool's machines from registering from now on.
func (c *cluster) silence(pool string) { c.silenced.Store(pool, true) }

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
				if size := pool.Made.NodeShapeConfig; c.likeOKE {
					kinds[id] = kinds[id].sizedLikeOKE(pool.Made.cpus(), size.MemoryInGBs)
				}
			}
			_, silent := c.silenced.Load(id)
			for _, m := range pool.Machines {
				if m.State == "running" && !registered[m.ID] && !silent {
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
