package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"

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
}

func (b *bench) startServer(name string, t *tenancy, security credentials.TransportCredentials, launch func(address string) *process) *server {
	address := fmt.Sprint("127.0.0.1:", b.nextPort())
	p := launch(address)
	await(name, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return &server{name: name, process: p, tenancy: t, connection: got(grpc.NewClient(address, grpc.WithTransportCredentials(security)))}
}

func poolFlags(t *tenancy, address string) []string {
	flags := []string{"--address=" + address}
	for _, id := range t.pools {
		flags = append(flags, "--nodes=0:100:"+id)
	}
	return flags
}

func (b *bench) startOurs(t *tenancy, mutualTLS bool) *server {
	return b.startBuild("this provider", filepath.Join(*binaries, "oci-autoscaler-provider"), t, mutualTLS)
}

func (b *bench) startBuild(name, program string, t *tenancy, mutualTLS bool) *server {
	security := insecure.NewCredentials()
	flags := []string{"--oci-config=" + t.configFile(), "--oci-endpoint=https://localhost", "--oci-ca-cert=" + b.front.certificate, "--metrics-address=127.0.0.1:0"}
	if mutualTLS {
		name, security = name+", mutual TLS", credentials.NewTLS(b.front.tlsConfig())
		flags = append(flags, "--cert="+b.front.certificate, "--key-cert="+b.front.key, "--ca-cert="+b.front.certificate)
	}
	return b.startServer(name, t, security, func(address string) *process {
		return b.start(nil, program, append(flags, poolFlags(t, address)...)...)
	})
}

func (b *bench) startPeer(t *tenancy) *server {
	// It builds a Kubernetes client, which annotated nodes never make it use.
	environment := []string{"HOME=" + t.folder, "OCI_CONFIG_FILE=" + t.configFile(), "SSL_CERT_FILE=" + b.front.certificate,
		"OCI_REGION=us-ashburn-1", "OCI_COMPARTMENT_ID=" + compartment, "KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT=1"}
	return b.startServer("peer", t, insecure.NewCredentials(), func(address string) *process {
		return b.start(environment, *peerPath, append(poolFlags(t, address), "--cloud-provider=oci")...)
	})
}

func (b *bench) startFloors(t *tenancy) []*server {
	floors := []*server{
		b.startServer("floor, C++", t, insecure.NewCredentials(), func(address string) *process {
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
