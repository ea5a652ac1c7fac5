package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// From Oracle's price list: for a CPU, which is half an OCPU, and for a GB.
var listPrices = map[string][2]float64{e4: {.0125, .0015}, e5: {.015, .002}}

func listPrice(shape string, cpus, gb float64, preemptible bool) float64 {
	price := cpus*listPrices[shape][0] + gb*listPrices[shape][1]
	if preemptible {
		return price / 2
	}
	return price
}

// bound is what the requests alone would cost on E4, where possible on preemptible machines.
func (d day) bound(p period) (price float64) {
	for i, replicas := range p.replicas {
		if a := d.apps[i]; a.name != "train" {
			price += float64(replicas) * listPrice(e4, a.cpus, a.gib, a.spec["tolerations"] != nil && !p.shortage)
		}
	}
	return price
}

// fleet leaves out the GPU machine, which is the same in every setup.
func (c *cluster) fleet() (price float64, kinds []string) {
	for id, pool := range c.state().Pools {
		for _, m := range pool.Machines {
			if m.State == "terminated" || id == nodePool("gpu") {
				continue
			}
			shape, cpus, gb, preemptible := e4, 16.0, 64.0, false
			if made := pool.Made; made != nil {
				shape, cpus, gb = made.NodeShape, made.cpus(), made.NodeShapeConfig.MemoryInGBs
				preemptible = made.NodeConfigDetails.PlacementConfigs[0].PreemptibleNodeConfig != nil
			}
			price += listPrice(shape, cpus, gb, preemptible)
			kinds = append(kinds, fmt.Sprintf("%s:%gx%g@%s%s", shape[12:14], cpus, gb, m.Domain[len(m.Domain)-1:], map[bool]string{true: "p"}[preemptible]))
		}
	}
	slices.Sort(kinds)
	return price, kinds
}

func (w *workloads) pendingPods() (count int) {
	for _, pod := range w.listPods() {
		if !pod.ready() {
			count++
		}
	}
	return count
}

func (w *workloads) allStarts() (count int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for app, started := range w.started {
		if app != "agent" {
			count += started
		}
	}
	return count
}

var restless = regexp.MustCompile(`(?m)^(cluster_autoscaler_unneeded_nodes_count|oci_autoscaler_replacement_nodes\{.*state="(under-way|waiting)".*\}) [1-9]`)

// settle waits until nothing has changed for a while, or for five minutes.
func (p *pod) settle(w *workloads, quiet time.Duration) {
	last, since := "", time.Now()
	for end := since.Add(5 * time.Minute); time.Now().Before(end); time.Sleep(time.Second) {
		_, kinds := p.fleet()
		pending := w.pendingPods()
		state := fmt.Sprint(kinds, p.allLaunches(), w.allStarts(), pending)
		if state != last || restless.MatchString(fetchText(p.url(8085, "/metrics"))+fetchText(p.url(8087, "/metrics"))) {
			last, since = state, time.Now()
		}
		if still := time.Since(since); still > 40*time.Second || (pending == 0 && still > quiet) {
			return
		}
	}
}

func (c *cluster) setShortage(short bool) {
	shortages := []object{}
	if short {
		shortages = []object{{"shape": e4, "preemptible": true}, {"shape": e5, "preemptible": true}}
	}
	c.post("tenancy", object{"shortages": shortages})
	for id, pool := range c.state().Pools {
		if short && pool.Made != nil && pool.Made.NodeConfigDetails.PlacementConfigs[0].PreemptibleNodeConfig != nil {
			for _, m := range c.live(id) {
				c.post("pools/"+id, object{"preempt": m.ID})
			}
		}
	}
}

func startDayCluster(t testing.TB) (*cluster, *workloads) {
	c := startCluster(t, "day.yaml")
	c.likeOKE = true
	gpu := nodeKind{labels: object{accelerator: "A10"}, zoned: true,
		taints: []object{{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}}}.sizedLikeOKE(30, 240)
	gpu.capacity["nvidia.com/gpu"], gpu.allocatable["nvidia.com/gpu"] = "1", "1"
	c.runKubelets(map[string]nodeKind{nodePool("gpu"): gpu,
		nodePool("base"): nodeKind{labels: object{instanceType: e4}, zoned: true}.sizedLikeOKE(16, 64)})
	w := c.runWorkloads()
	w.deployDaemons("agent", object{"cpu": "200m", "memory": "400Mi"})
	return c, w
}

const waitAfterShortage = 30 * time.Second

func (d day) play(b *testing.B, autoscaler string, values object, flags ...string) {
	c, w := startDayCluster(b)
	for _, a := range d.apps {
		requests, spec := object{"cpu": fmt.Sprint(a.cpus), "memory": fmt.Sprint(a.gib*1024, "Mi")}, a.spec
		if a.name == "train" {
			requests["nvidia.com/gpu"] = "1"
			spec = object{"containers": []object{{"name": "main", "image": "none", "resources": object{"limits": requests}}}}
		}
		w.deploy(a.name, 0, requests, spec)
		if a.protected {
			w.protect(a.name, 1)
		}
	}
	values = maps.Clone(values)
	values["config"] = object{"readLag": "1s", "v": 1}
	p := c.installReplacing(autoscaler, values, append(flags, "--scale-down-unneeded-time=6s", "--scale-down-delay-after-add=10s",
		"--scale-down-delay-after-failure=3s", "--initial-node-group-backoff-duration=20s", "--kube-client-qps=200", "--kube-client-burst=400")...)

	var bill, bound float64
	var pending, needed, mostNodes int
	now, most := make([]int, len(d.apps)), make([]int, len(d.apps))
	wasShort := false
	for _, period := range d.periods {
		wanted := append(slices.Clone(period.replicas), make([]int, len(d.apps)-len(period.replicas))...)
		for i, a := range d.apps {
			w.scale(a.name, wanted[i])
			needed += max(0, wanted[i]-now[i])
			now[i], most[i] = wanted[i], max(most[i], wanted[i])
		}
		quiet := 10 * time.Second
		if period.shortage != wasShort {
			needed += w.podsOnPreemptibleNodes()
			c.setShortage(period.shortage)
			quiet = waitAfterShortage + quiet/2
		}
		wasShort = period.shortage
		p.settle(w, quiet)
		price, kinds := c.fleet()
		bill, bound = bill+period.hours*price, bound+period.hours*d.bound(period)
		pending, mostNodes = pending+w.pendingPods(), max(mostNodes, len(kinds))
		fmt.Printf("    %-10s %.2f of the bound, %d pending, %d evicted so far: %s\n", period.name, price/d.bound(period),
			w.pendingPods(), w.allStarts()+w.pendingPods()-needed, strings.Join(kinds, " "))
	}
	pods := 0
	for _, count := range most {
		pods += count
	}
	if folder := os.Getenv("DAY_LOGS"); folder != "" {
		must(b, os.WriteFile(filepath.Join(folder, strings.ReplaceAll(b.Name(), "/", "-")+".log"), []byte(p.provider.log()), 0o600))
	}
	for unit, value := range map[string]float64{"ns/op": 0, "bill": bill, "bill/bound": bill / bound, "pending": float64(pending),
		"evictions/pod": float64(w.allStarts()+w.pendingPods()-needed) / float64(pods), "nodes": float64(mostNodes)} {
		b.ReportMetric(value, unit)
	}
}

func (w *workloads) podsOnPreemptibleNodes() (count int) {
	preemptible := map[string]bool{}
	for id, pool := range w.state().Pools {
		for _, m := range w.live(id) {
			preemptible[m.Name] = pool.Made != nil && pool.Made.NodeConfigDetails.PlacementConfigs[0].PreemptibleNodeConfig != nil
		}
	}
	for _, pod := range w.listPods() {
		if pod.app() != "agent" && preemptible[pod.Spec.NodeName] {
			count++
		}
	}
	return count
}

// BenchmarkDay prices the nodes that a real autoscaler and scheduler settle on in each period of a day.
// DAY_LOGS names a folder for the provider's logs.
func BenchmarkDay(b *testing.B) {
	gpu := "0:2:" + nodePool("gpu")
	fixed := object{"pools": []string{gpu, "0:100:" + nodePool("base")}}
	family := object{"pools": []string{gpu}, "families": []object{{"name": "general", "base": nodePool("base"), "max": 50,
		"requirements": object{}, "capacity": []string{"preemptible", "on-demand"},
		"replace": object{"settleFor": "6s", "waitAfterShortage": waitAfterShortage.String(), "timeout": "45s"}}}}
	autoscaler, _, _ := strings.Cut(os.Getenv("CLUSTER_AUTOSCALER_BINS"), ":")
	for _, d := range days {
		b.Run(d.name+"/family", func(b *testing.B) { d.play(b, autoscaler, family) })
		b.Run(d.name+"/fixed", func(b *testing.B) { d.play(b, autoscaler, fixed) })
		b.Run(d.name+"/tuned", func(b *testing.B) { d.play(b, autoscaler, fixed, "--scale-down-utilization-threshold=0.9") })
	}
}
