package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// server is one of those compared, with an autoscaler's connection to it.
type server struct {
	name string
	*process
	*tenancy
	connection *grpc.ClientConn
	// A floor's answers are not checked.
	constant bool
	// The groups that it lists beside the tenancy's pools.
	members []string
}

// A server whose name ends so is reached through a unix socket.
const onSocket = ", socket"

func (b *bench) startServer(name string, t *tenancy, security credentials.TransportCredentials, launch func(address string) *process) *server {
	address := fmt.Sprint("127.0.0.1:", b.nextPort())
	network, place := "tcp", address
	if strings.HasSuffix(name, onSocket) {
		network, place = "unix", filepath.Join(b.folder, fmt.Sprint(b.nextPort(), ".sock"))
		address = "unix://" + place
	}
	p := launch(address)
	await(name, func() bool {
		connection, err := net.Dial(network, place)
		return err == nil && connection.Close() == nil
	})
	return &server{name: name, process: p, tenancy: t, connection: got(grpc.NewClient(address, grpc.WithTransportCredentials(security)))}
}

func poolFlags(t *tenancy, address string) []string {
	flags := []string{"--address=" + address}
	for _, id := range t.pools {
		flags = append(flags, fmt.Sprintf("--nodes=0:%d:%s", 2*len(t.nodes[id]), id))
	}
	return flags
}

func (b *bench) startOurs(t *tenancy, mutualTLS bool) *server {
	return b.startBuild("without Kubernetes", filepath.Join(*binaries, "oci-autoscaler-provider"), t, mutualTLS)
}

func (b *bench) expanderFlags(port int) []string {
	return []string{fmt.Sprint("--expander-address=127.0.0.1:", port),
		"--expander-cert=" + b.front.certificate, "--expander-key=" + b.front.key}
}

// startWithOffers also returns a connection to the expander.
func (b *bench) startWithOffers(t *tenancy) (*server, *grpc.ClientConn) {
	port := b.nextPort()
	s := b.startBuild("with the expander", filepath.Join(*binaries, "oci-autoscaler-provider"), t, false, b.expanderFlags(port)...)
	return s, got(grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(credentials.NewTLS(b.front.tlsConfig()))))
}

// startAsInstalled has the chart's defaults, the short family, and replacement in every pool.
func (b *bench) startAsInstalled(name string, t *tenancy, each load) *server {
	const base, image = "ocid1.nodepool.oc1.iad.base", "ocid1.image.oc1.iad.base"
	t.hasBase.Do(func() {
		t.post("tenancy", object{"nodePools": []object{{"id": base, "name": "base", "nodeShape": "VM.Standard.E4.Flex",
			"nodeSourceDetails": object{"imageId": image}}}, "images": []object{{"id": image}}})
	})
	// It searches as ever, but begins nothing, since the stand-in for Kubernetes would not follow.
	settings := object{"defaults": object{"replace": object{"settleFor": "24h"}}, "families": []object{
		{"name": "general", "base": base, "max": 50, "requirements": object{}, "capacity": []string{"preemptible", "on-demand"}}}}
	flags := append(b.expanderFlags(b.nextPort()), "--kubeconfig="+b.startKubernetes(t, each),
		"--config="+writeFile(filepath.Join(t.folder, "installed.json"), got(json.Marshal(settings))))
	return b.startBuild(name+onSocket, filepath.Join(*binaries, "oci-autoscaler-provider"), t, false, flags...)
}

func (b *bench) startBuild(name, program string, t *tenancy, mutualTLS bool, flags ...string) *server {
	security := insecure.NewCredentials()
	flags = append(flags, "--oci-config="+t.configFile(), "--oci-endpoint=https://localhost", "--oci-ca-cert="+b.front.certificate, "--metrics-address=127.0.0.1:0")
	if mutualTLS {
		name, security = name+", mutual TLS", credentials.NewTLS(b.front.tlsConfig())
		flags = append(flags, "--cert="+b.front.certificate, "--key-cert="+b.front.key, "--ca-cert="+b.front.certificate)
	}
	return b.startServer(name, t, security, func(address string) *process {
		return b.start(nil, program, append(flags, poolFlags(t, address)...)...)
	})
}

func (b *bench) startPeer(t *tenancy, more ...string) *server {
	// It builds a Kubernetes client, which annotated nodes never make it use.
	environment := []string{"HOME=" + t.folder, "OCI_CONFIG_FILE=" + t.configFile(), "SSL_CERT_FILE=" + b.front.certificate,
		"OCI_REGION=us-ashburn-1", "OCI_COMPARTMENT_ID=" + compartment, "KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT=1"}
	return b.startServer("peer", t, insecure.NewCredentials(), func(address string) *process {
		return b.start(append(environment, more...), *peerPath, append(poolFlags(t, address), "--cloud-provider=oci")...)
	})
}

func (b *bench) startFloors(t *tenancy) []*server {
	floors := []*server{
		b.startServer("floor, C++", t, insecure.NewCredentials(), func(address string) *process {
			return b.start(nil, filepath.Join(*binaries, "bench-floor"), address)
		}),
		b.startServer("floor, C++"+onSocket, t, insecure.NewCredentials(), func(address string) *process {
			return b.start(nil, filepath.Join(*binaries, "bench-floor"), address)
		}),
		b.startServer("floor, Go", t, insecure.NewCredentials(), func(address string) *process {
			return b.start(nil, got(os.Executable()), "-serve-floor="+address)
		})}
	for _, floor := range floors {
		floor.constant = true
	}
	return floors
}
