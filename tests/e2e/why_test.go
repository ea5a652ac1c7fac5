package e2e

import (
	byteorder "encoding/binary"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// fieldsOf returns the length-delimited fields of a protobuf message that has only those and varints.
func fieldsOf(message []byte) map[uint64][][]byte {
	fields := map[uint64][][]byte{}
	for len(message) > 0 {
		key, keySize := byteorder.Uvarint(message)
		value, valueSize := byteorder.Uvarint(message[keySize:])
		message = message[keySize+valueSize:]
		if key&7 == 2 {
			fields[key>>3], message = append(fields[key>>3], message[:value]), message[value:]
		}
	}
	return fields
}

// listenAsExpander notes which pods the autoscaler says that each pool would help, as "pod pool". It
// chooses no option, so nothing grows.
func listenAsExpander(t *testing.T) (verdicts *atomic.Pointer[map[string]bool], flags []string) {
	verdicts = &atomic.Pointer[map[string]bool]{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const frameHeader = 5
		helped := map[string]bool{}
		for _, option := range fieldsOf(got(io.ReadAll(r.Body))[frameHeader:])[1] {
			fields := fieldsOf(option)
			for _, pod := range append(fields[4], fields[5]...) {
				helped[fmt.Sprintf("%s %s", fieldsOf(fieldsOf(pod)[1][0])[1][0], fields[1][0])] = true
			}
		}
		verdicts.Store(&helped)
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
		_, _ = w.Write(make([]byte, frameHeader))
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return verdicts, []string{"--expander=grpc", "--grpc-expander-url=" + server.Listener.Addr().String(),
		"--grpc-expander-cert=" + writeFile(t, "root.pem", string(root))}
}

const zone = "topology.kubernetes.io/zone"

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomPodSpec has requests on both sides of what the pools of why.yaml have left.
func randomPodSpec(r *rand.Rand) object {
	container := func(name string) object {
		amounts := object{"cpu": pick(r, "100m", "100m", "1", "1500m", "3", "3300m", "3500m", "3750m", "7", "15300m", "15500m"),
			"memory": pick(r, "1Gi", "1Gi", "1Gi", "5G", "11Gi", "12Gi", "13Gi", "26Gi", "28Gi")}
		return object{"name": name, "image": "none", "resources": object{pick(r, "requests", "limits"): amounts}}
	}
	containers := []object{container("main")}
	spec := object{}
	sometimes := func(key string, value any) {
		if r.IntN(4) == 0 {
			spec[key] = value
		}
	}
	if extra := pick(r, nil, nil, nil, nil, object{"nvidia.com/gpu": pick(r, 1, 2)}, object{"ephemeral-storage": pick(r, "10Gi", "90Gi")}); extra != nil {
		containers = append(containers, object{"name": "extra", "image": "none", "resources": object{"limits": extra}})
	}
	spec["containers"] = containers
	first := container("first")
	first["restartPolicy"] = pick[any](r, nil, "Always")
	sometimes("initContainers", []object{first, container("second")}[:1+r.IntN(2)])
	sometimes("nodeSelector", pick(r, object{"team": "web"}, object{"team": "ml"}, object{zone: "US-ASHBURN-AD-2"},
		object{"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux"}, object{"kubernetes.io/hostname": "gone"}))
	requirement := func() object {
		return pick(r, object{"key": "team", "operator": pick(r, "In", "NotIn"), "values": []string{"web", "other"}},
			object{"key": pick(r, "team", "rank", "kubernetes.io/hostname"), "operator": pick(r, "Exists", "DoesNotExist")},
			object{"key": "rank", "operator": pick(r, "Gt", "Lt"), "values": []string{pick(r, "2", "3", "10")}})
	}
	terms := []object{{"matchExpressions": []object{requirement(), requirement()}[:1+r.IntN(2)]},
		pick(r, object{"matchExpressions": []object{requirement()}},
			object{"matchFields": []object{{"key": "metadata.name", "operator": pick(r, "In", "NotIn"), "values": []string{"gone"}}}})}
	sometimes("affinity", object{"nodeAffinity": object{"requiredDuringSchedulingIgnoredDuringExecution": object{"nodeSelectorTerms": terms[:1+r.IntN(2)]}}})
	sometimes("volumes", []object{{"name": "data", "persistentVolumeClaim": object{"claimName": pick(r, "in-ad-1", "in-ad-2", "later")}}})
	spec["tolerations"] = pick(r, nil, []object{{"operator": "Exists"}}, []object{{"operator": "Exists", "effect": "NoSchedule"}},
		[]object{{"key": "dedicated", "value": pick(r, "ml", "web")}}, []object{{"key": "nvidia.com/gpu", "operator": "Exists"}})
	return spec
}

func (c *cluster) kubectl(arguments ...string) string {
	c.t.Helper()
	return succeed(c.t, nil, "kubectl", append(arguments, "--kubeconfig="+c.kubeconfig)...)
}

// inspect runs a command as an administrator would, and leaves its exit status to the caller.
func (c *cluster) inspect(arguments ...string) (string, error) {
	return run(c.t, []string{"OCI_CONFIG_FILE=" + c.configFile}, binary("oci-autoscaler-provider"), append(arguments, "--oci-endpoint="+c.url)...)
}

func TestWhyAgreesWithTheAutoscalerOnGeneratedPods(t *testing.T) {
	forEachAutoscaler(t, func(t *testing.T, autoscaler string) {
		const count = 200
		c := startCluster(t, "why.yaml")
		c.kubectl("create", "--filename=testdata/why-cluster.yaml")
		r := rand.New(rand.NewPCG(1, 2))
		var manifests []object
		for i := range count {
			manifests = append(manifests, object{"apiVersion": "v1", "kind": "Pod", "metadata": object{"name": fmt.Sprint("p", i)}, "spec": randomPodSpec(r)})
			must(t, c.api("POST", pods, manifests[i], nil))
		}
		eventually(t, "the scheduler to try every pod", func() bool {
			return strings.Count(c.kubectl("get", "pods", "--output=jsonpath={..reason}"), "Unschedulable") == count
		})
		settings := []string{"--config=" + writeFile(t, "config.yaml", "pools: [{name: paused, paused: true}]"), "--nodes=0:0:" + nodePool("full")}
		for _, name := range []string{"small", "large", "arm", "gpu", "paused"} {
			settings = append(settings, "--nodes=0:1000:"+nodePool(name))
		}
		c.launchProvider(settings...)
		verdicts, flags := listenAsExpander(t)
		c.startAutoscaler(autoscaler, flags...)
		eventually(t, "the autoscaler's verdict", func() bool { return verdicts.Load() != nil })
		helped := *verdicts.Load()

		// From the file, so that what the API server fills in is also checked.
		file := writeFile(t, "pods.json", string(got(json.Marshal(object{"kind": "List", "items": manifests}))))
		for name, source := range map[string][]string{
			"with the cluster": {"-f", file, "--kubeconfig=" + c.kubeconfig},
			"without it":       {"-f", writeFile(t, "all.yaml", readFile("testdata/why-cluster.yaml")+"\n---\n"+readFile(file))}} {
			output, _ := c.inspect(append(append([]string{"why", "-o", "json"}, source...), settings...)...)
			var report struct {
				Pods []struct {
					Name  string
					Pools []struct {
						ID        string
						Wakes     bool
						Obstacles []struct{ Rule, Message string }
					}
				}
			}
			must(t, json.Unmarshal([]byte(output), &report))
			expect(t, "pods judged", len(report.Pods), count)
			soleObstacles := map[string]int{}
			for _, pod := range report.Pods {
				for _, pool := range pod.Pools {
					if wanted := helped[strings.TrimPrefix(pod.Name, "default/")+" "+pool.ID]; pool.Wakes != wanted {
						t.Errorf("%s, %s on %s: the autoscaler says %v, and why finds %v", name, pod.Name, pool.ID, wanted, pool.Obstacles)
					}
					if len(pool.Obstacles) == 1 {
						soleObstacles[pool.Obstacles[0].Rule]++
					}
				}
			}
			t.Logf("%s: %d of %d pairs fit; decided by one rule alone: %v", name, len(helped), count*6, soleObstacles)
			expect(t, "rules that alone decided some pair", len(soleObstacles), 7)
		}
	})
}

func TestWhyLooksUpAPodThroughAPluginAndCopiesARealNode(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "basic.yaml")
	c.runKubelets(map[string]nodeKind{okePool: publishedNode(object{"name": "oke", "team": "ml"})})
	c.post("pools/"+okePool, object{"size": 1})
	c.createPod("busy", large, nil)
	c.poolOfPod("busy")
	c.createPod("waiting", large, object{"team": "ml"})

	runs := writeFile(t, "runs", "")
	reply := `{"kind":"ExecCredential","status":{"token":"` + token + `","expirationTimestamp":"2999-01-01T00:00:00Z"}}`
	plugin := got(json.Marshal(object{"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "/bin/sh",
		"args": []string{"-c", `echo run >> "$0"; echo "$REPLY_TEXT"`, runs}, "env": []object{{"name": "REPLY_TEXT", "value": reply}}}))
	kubeconfig := "--kubeconfig=" + writeFile(t, "kubeconfig", strings.Replace(readFile(c.kubeconfig), `"token": "`+token+`"`, `"exec": `+string(plugin), 1))
	why := func(pod string) (string, error) {
		return c.inspect("why", pod, kubeconfig, "--nodes=0:5:"+okePool+", 0:5:"+computePool)
	}
	output, err := why("default/waiting")
	if err != nil {
		t.Fatal(err, output)
	}
	expectText(t, output, "Pod default/waiting can wake oke\\.", "copy of the Node "+c.live(okePool)[0].Name, "compute +selector +the pod selects team=ml")
	expect(t, "runs of the plugin", readFile(runs), "run\n")

	output, err = why("busy")
	expectText(t, fmt.Sprint(output, err), "already assigned to the Node", "exit status 1")
	output, err = why("default/none")
	expectText(t, fmt.Sprint(output, err), "there is no pod default/none", "exit status 1")
}
