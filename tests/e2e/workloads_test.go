package e2e

import (
	"maps"
	"sync"
	"time"
)

const apps = "/apis/apps/v1/namespaces/default/"

// Kubernetes' own controllers, and the kubelets' part for their pods.
type workloads struct {
	*cluster
	mutex sync.Mutex
	// By app: the pods that were ever started, and the fewest that were ready at once since watch.
	started, fewestReady map[string]int
	dead                 map[string]bool
}

type podState struct {
	Metadata struct {
		Name, DeletionTimestamp string
		Labels                  map[string]string
	}
	Spec   struct{ NodeName string }
	Status struct{ Phase string }
}

func (p podState) app() string { return p.Metadata.Labels["app"] }
func (p podState) ready() bool {
	return p.Status.Phase == "Running" && p.Metadata.DeletionTimestamp == ""
}

func (c *cluster) listPods() []podState {
	var list struct{ Items []podState }
	_ = c.api("GET", pods, nil, &list)
	return list.Items
}

func (c *cluster) runWorkloads() *workloads {
	start(c.t, nil, "kube-controller-manager", "--kubeconfig="+c.kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=200", "--kube-api-burst=400", "--controllers=replicaset,daemonset,disruption,taint-eviction-controller")
	w := &workloads{cluster: c, started: map[string]int{}, fewestReady: map[string]int{}, dead: map[string]bool{}}
	var running sync.WaitGroup
	test := c.t.Context()
	running.Go(func() {
		for ; test.Err() == nil; time.Sleep(500 * time.Millisecond) {
			w.reconcile()
		}
	})
	c.t.Cleanup(running.Wait)
	return w
}

func (w *workloads) reconcile() {
	// In this order, so that no pod is taken for an orphan of a Node that is too new.
	all := w.listPods()
	var nodes struct {
		Items []struct{ Metadata struct{ Name string } }
	}
	if all == nil || w.api("GET", "/api/v1/nodes", nil, &nodes) != nil {
		return
	}
	exists := map[string]bool{"": true}
	for _, node := range nodes.Items {
		exists[node.Metadata.Name] = true
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	ready := map[string]int{}
	for _, pod := range all {
		path, node := pods+"/"+pod.Metadata.Name, pod.Spec.NodeName
		switch {
		case !exists[node]:
			_ = w.api("DELETE", path+"?gracePeriodSeconds=0", nil, nil)
		case pod.ready():
			ready[pod.app()]++
		case node != "" && !w.dead[node] && pod.Status.Phase == "Pending":
			if w.api("PATCH", path+"/status", object{"status": object{"phase": "Running", "conditions": []object{{"type": "Ready", "status": "True"}}}}, nil) == nil {
				w.started[pod.app()]++
			}
		}
	}
	for app, fewest := range w.fewestReady {
		w.fewestReady[app] = min(fewest, ready[app])
	}
}

func templateOf(app string, requests, more object) object {
	spec := object{"terminationGracePeriodSeconds": 0,
		"containers": []object{{"name": "main", "image": "none", "resources": object{"requests": requests}}}}
	maps.Copy(spec, more)
	annotations := spec["annotations"]
	delete(spec, "annotations")
	return object{"metadata": object{"labels": object{"app": app}, "annotations": annotations}, "spec": spec}
}

// deploy takes more of the pods' spec, and their annotations.
func (w *workloads) deploy(app string, replicas int, requests, more object) {
	must(w.t, w.api("POST", apps+"replicasets", object{"metadata": object{"name": app}, "spec": object{
		"replicas": replicas, "selector": object{"matchLabels": object{"app": app}}, "template": templateOf(app, requests, more)}}, nil))
}

func (w *workloads) deployDaemons(app string, requests object) {
	must(w.t, w.api("POST", apps+"daemonsets", object{"metadata": object{"name": app}, "spec": object{
		"selector": object{"matchLabels": object{"app": app}},
		"template": templateOf(app, requests, object{"tolerations": []object{{"operator": "Exists"}}, "priorityClassName": "system-node-critical"})}}, nil))
}

func (w *workloads) scale(app string, replicas int) {
	must(w.t, w.api("PATCH", apps+"replicasets/"+app, object{"spec": object{"replicas": replicas}}, nil))
}

func (w *workloads) protect(app string, maxUnavailable int) {
	must(w.t, w.api("POST", "/apis/policy/v1/namespaces/default/poddisruptionbudgets", object{"metadata": object{"name": app},
		"spec": object{"maxUnavailable": maxUnavailable, "selector": object{"matchLabels": object{"app": app}}}}, nil))
}

// awaitReady returns how many of the app's pods each Node has.
func (w *workloads) awaitReady(app string, replicas int) (byNode map[string]int) {
	w.t.Helper()
	eventually(w.t, "the pods of "+app+" to be ready", func() bool {
		ready := 0
		byNode = map[string]int{}
		for _, pod := range w.listPods() {
			if pod.app() == app && pod.ready() {
				ready++
				byNode[pod.Spec.NodeName]++
			}
		}
		return ready == replicas
	})
	return byNode
}

// watch begins to note how few of the app's pods are ever ready.
func (w *workloads) watch(app string, replicas int) {
	w.awaitReady(app, replicas)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.fewestReady[app] = replicas
}

func (w *workloads) counts(app string) (started, fewestReady int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.started[app], w.fewestReady[app]
}

// kill does what the node controller does when a kubelet falls silent.
func (w *workloads) kill(node string) {
	w.mutex.Lock()
	w.dead[node] = true
	w.mutex.Unlock()
	now := time.Now().UTC().Format(time.RFC3339)
	must(w.t, w.api("PATCH", "/api/v1/nodes/"+node+"/status", object{"status": object{"conditions": []object{
		{"type": "Ready", "status": "Unknown", "lastTransitionTime": now}}}}, nil))
	w.kubectl("taint", "node", node, "node.kubernetes.io/unreachable:NoSchedule", "node.kubernetes.io/unreachable:NoExecute")
}
