package e2e

// The workloads that BenchmarkDay plays. docs/pricing.md describes them.

type app struct {
	name      string
	cpus, gib float64
	// More of its pods' spec.
	spec object
	// It has a disruption budget of one.
	protected bool
}

const preemptibleTaint = "oci.oraclecloud.com/oke-is-preemptible"

var interruptible = object{"tolerations": []object{{"key": preemptibleTaint, "operator": "Exists"}}}

func overZones(app string) object {
	return object{"topologySpreadConstraints": []object{{"maxSkew": 1, "minDomains": 3, "topologyKey": zone,
		"whenUnsatisfiable": "DoNotSchedule", "labelSelector": object{"matchLabels": object{"app": app}}}}}
}

func oneToANode(app string) object {
	return object{"affinity": object{"podAntiAffinity": object{"requiredDuringSchedulingIgnoredDuringExecution": []object{
		{"topologyKey": "kubernetes.io/hostname", "labelSelector": object{"matchLabels": object{"app": app}}}}}}}
}

type period struct {
	name  string
	hours float64
	// In the order of the apps. Those that are left out have none.
	replicas []int
	// Preemptible machines are taken back, and none launches.
	shortage bool
}

type day struct {
	name    string
	apps    []app
	periods []period
}

var days = []day{
	{"working", []app{
		{name: "web", cpus: .25, gib: .5},
		{name: "cache", cpus: .5, gib: 12},
		{name: "encode", cpus: 3, gib: 2},
		{name: "api", cpus: 1, gib: 2, spec: overZones("api")},
		{name: "ledger", cpus: 2, gib: 8, protected: true},
		{name: "batch", cpus: 2, gib: 4, spec: interruptible},
		{name: "large", cpus: 12, gib: 40},
		{name: "train", cpus: 8, gib: 64},
	}, []period{
		{"morning", 3, []int{40, 4, 5, 8, 3}, false},
		{"ramp", 2, []int{80, 8, 10, 16, 6}, false},
		{"peak", 3, []int{120, 12, 15, 24, 9}, false},
		{"batch", 1, []int{120, 12, 15, 24, 9, 40}, false},
		{"shortage", 1, []int{120, 12, 15, 24, 9, 40}, true},
		{"recovery", 2, []int{120, 12, 15, 24, 9, 40}, false},
		{"large", 2, []int{120, 12, 15, 24, 9, 0, 3, 1}, false},
		{"afternoon", 2, []int{120, 12, 15, 24, 9}, false},
		{"night", 8, []int{40, 4, 5, 8, 3}, false},
	}},
	// Few large pods, hungry for memory by day and for CPUs by night.
	{"analytics", []app{
		{name: "broker", cpus: 2, gib: 16, spec: oneToANode("broker"), protected: true},
		{name: "query", cpus: 4, gib: 48},
		{name: "notebook", cpus: 1, gib: 8},
		{name: "model", cpus: 7, gib: 7},
		{name: "etl", cpus: 6, gib: 24, spec: interruptible},
	}, []period{
		{"morning", 4, []int{3, 4, 10}, false},
		{"noon", 4, []int{3, 10, 24}, false},
		{"evening", 4, []int{3, 5, 8, 4}, false},
		{"night", 8, []int{3, 1, 2, 12, 10}, false},
		{"dawn", 4, []int{3, 1, 2, 2}, false},
	}},
	// A small cluster of small pods, which come a few at a time.
	{"trickle", []app{
		{name: "front", cpus: .2, gib: .25},
		{name: "orders", cpus: .5, gib: 1.5},
		{name: "search", cpus: 1, gib: 3, protected: true},
		{name: "build", cpus: 2, gib: 3},
	}, []period{
		{"night", 6, []int{20, 10, 4}, false},
		{"seven", 1, []int{28, 12, 4, 1}, false},
		{"eight", 1, []int{36, 15, 5, 2}, false},
		{"nine", 1, []int{44, 18, 6, 3}, false},
		{"ten", 2, []int{52, 21, 7, 5}, false},
		{"noon", 5, []int{60, 24, 8, 6}, false},
		{"five", 2, []int{50, 20, 7, 2}, false},
		{"evening", 3, []int{36, 15, 5}, false},
		{"late", 3, []int{20, 10, 4}, false},
	}},
}
