package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Does a kubelet's part for a Deployment in the API server: its containers become processes, with
// their own arguments, variables, mounted files and service account. Only paths and ports change.

type container struct {
	Name, Image, RestartPolicy string
	Command, Args              []string
	Env                        []struct {
		Name, Value string
		ValueFrom   struct{ FieldRef struct{ FieldPath string } }
	}
	VolumeMounts   []struct{ Name, MountPath string }
	StartupProbe   probe
	LivenessProbe  probe
	ReadinessProbe probe
}

type probe struct {
	HTTPGet struct {
		Path string
		Port int
	}
}

type podTemplate struct {
	Metadata struct{ Labels, Annotations map[string]string }
	Spec     struct {
		ServiceAccountName           string
		AutomountServiceAccountToken *bool
		InitContainers, Containers   []container
		Volumes                      []struct {
			Name      string
			ConfigMap struct{ Name string }
			Secret    struct{ SecretName string }
		}
	}
}

const namespace = "kube-system"

func (c *cluster) podTemplate(deployment string) podTemplate {
	var d struct {
		Spec struct{ Template podTemplate }
	}
	must(c.t, c.api("GET", "/apis/apps/v1/namespaces/"+namespace+"/deployments/"+deployment, nil, &d))
	return d.Spec.Template
}

// dataOf returns the files of a ConfigMap or a Secret.
func (c *cluster) dataOf(kind, name string) map[string]string {
	var source struct{ Data map[string]string }
	must(c.t, c.api("GET", "/api/v1/namespaces/"+namespace+"/"+kind+"/"+name, nil, &source))
	if kind == "secrets" {
		for key, value := range source.Data {
			source.Data[key] = string(got(base64.StdEncoding.DecodeString(value)))
		}
	}
	return source.Data
}

type pod struct {
	*cluster
	podTemplate
	root  string
	ports map[int]int
}

func (c *cluster) placePod(deployment string) *pod {
	// Not under the test's long name, since a socket's path must be short.
	root := got(os.MkdirTemp("", "pod"))
	c.t.Cleanup(func() { must(c.t, os.RemoveAll(root)) })
	p := &pod{c, c.podTemplate(deployment), root, map[int]int{8085: nextPort(), 8086: nextPort(), 8087: nextPort(), 8088: nextPort()}}
	p.mount()
	return p
}

func (p *pod) localise(text string) string {
	text = strings.ReplaceAll(text, "/etc/oci", p.root+"/etc/oci")
	for inside, outside := range p.ports {
		text = strings.ReplaceAll(text, fmt.Sprint("=:", inside), fmt.Sprint("=127.0.0.1:", outside))
		text = strings.ReplaceAll(text, fmt.Sprint("127.0.0.1:", inside), fmt.Sprint("127.0.0.1:", outside))
	}
	return text
}

// mount writes the volumes as they now are.
func (p *pod) mount() {
	volumes := map[string]map[string]string{}
	for _, volume := range p.Spec.Volumes {
		if volume.Secret.SecretName != "" {
			volumes[volume.Name] = p.dataOf("secrets", volume.Secret.SecretName)
		} else if volume.ConfigMap.Name != "" {
			volumes[volume.Name] = p.dataOf("configmaps", volume.ConfigMap.Name)
		}
	}
	for _, c := range append(p.Spec.InitContainers, p.Spec.Containers...) {
		for _, mount := range c.VolumeMounts {
			must(p.t, os.MkdirAll(p.root+mount.MountPath, 0o700))
			for name, content := range volumes[mount.Name] {
				must(p.t, os.WriteFile(filepath.Join(p.root, mount.MountPath, name), []byte(p.localise(content)), 0o600))
			}
		}
	}
}

// token is empty if the pod mounts none.
func (p *pod) token() string {
	if mounted := p.Spec.AutomountServiceAccountToken; mounted != nil && !*mounted {
		return ""
	}
	var request struct{ Status struct{ Token string } }
	must(p.t, p.api("POST", "/api/v1/namespaces/"+namespace+"/serviceaccounts/"+p.Spec.ServiceAccountName+"/token", object{"spec": object{}}, &request))
	return request.Status.Token
}

func (p *pod) environment(c container) []string {
	environment := p.podEnvironment(p.token())
	fields := map[string]string{"metadata.name": "the-pod", "metadata.namespace": namespace, "metadata.uid": "the-uid"}
	for _, variable := range c.Env {
		environment = append(environment, variable.Name+"="+p.localise(variable.Value)+fields[variable.ValueFrom.FieldRef.FieldPath])
	}
	return environment
}

func (p *pod) localiseAll(arguments []string) (local []string) {
	for _, argument := range arguments {
		local = append(local, p.localise(argument))
	}
	return local
}

func (p *pod) url(port int, path string) string {
	return fmt.Sprint("http://127.0.0.1:", p.ports[port], path)
}

func (p *pod) awaitProbes(probes ...probe) {
	for _, probe := range probes {
		eventually(p.t, probe.HTTPGet.Path, func() bool {
			return exchange(http.DefaultClient, "GET", p.url(probe.HTTPGet.Port, probe.HTTPGet.Path), nil, nil, nil) == nil
		})
	}
}

func (p *pod) runProvider(c container) {
	p.provider = start(p.t, p.environment(c), binary("oci-autoscaler-provider"), p.localiseAll(c.Args)...)
	p.awaitProbes(c.StartupProbe, c.LivenessProbe, c.ReadinessProbe)
}

func (p *pod) runAutoscaler(c container, program string, environment ...string) {
	// Outside a pod it cannot find its service account by itself.
	arguments := append(p.localiseAll(append(c.Command[1:], c.Args...)), "--kubeconfig="+p.kubeconfigFor(p.token()), p.localise("--address=:8085"))
	// The chart would leave this out if it knew which program stands for its image.
	if builtFor(program) < "v1.34" {
		arguments = slices.DeleteFunc(arguments, func(flag string) bool { return flag == "--enable-dynamic-resource-allocation" })
	}
	p.autoscaler = start(p.t, environment, program, append(arguments, crashGuard(program)...)...)
	p.awaitLoops(2)
	p.awaitProbes(c.LivenessProbe)
}

// serviceProxy stands in for cluster DNS and kube-proxy: an HTTPS proxy that reaches this pod by
// the name and ports of its Service, and nothing else.
func (p *pod) serviceProxy(name string) string {
	var service struct {
		Spec struct {
			Selector map[string]string
			Ports    []struct{ Port, TargetPort int }
		}
	}
	must(p.t, p.api("GET", "/api/v1/namespaces/"+namespace+"/services/"+name, nil, &service))
	expect(p.t, "the Service selects the pod", selects(service.Spec.Selector, p.Metadata.Labels), true)
	routes := map[string]string{}
	for _, port := range service.Spec.Ports {
		routes[fmt.Sprint(name, ".", namespace, ".svc:", port.Port)] = fmt.Sprint("127.0.0.1:", p.ports[port.TargetPort])
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target, err := net.Dial("tcp", routes[r.Host])
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer target.Close()
		client, buffered, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = client.Write([]byte("HTTP/1.1 200 OK\r\n\r\n"))
		go func() { _, _ = io.Copy(target, buffered) }()
		_, _ = io.Copy(client, target)
	}))
	p.t.Cleanup(proxy.Close)
	return proxy.URL
}

func selects(selector, labels map[string]string) bool {
	both := maps.Clone(labels)
	maps.Copy(both, selector)
	return len(selector) > 0 && maps.Equal(both, labels)
}
