package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

// front is HTTPS on port 443, where the peer expects OCI. It passes each request to the simulator
// whose key signed it, and counts it. Every provider goes through it.
type front struct {
	// One self-signed certificate serves as every CA, server and client.
	certificate, key string
	tenancies        sync.Map
}

var fingerprint = regexp.MustCompile(`([0-9a-f]{2}:){15}[0-9a-f]{2}`)

func startFront(folder string) *front {
	key := got(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), NotBefore: time.Now().Add(-time.Hour),
		IsCA: true, BasicConstraintsValid: true,
		DNSNames: []string{"localhost", "*.us-ashburn-1.oraclecloud.com", "*.us-ashburn-1.oci.oraclecloud.com"}}
	template.Subject.CommonName = "bench"
	save := func(name, kind string, der []byte) string {
		return writeFile(filepath.Join(folder, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	f := &front{certificate: save("tls.crt", "CERTIFICATE", got(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		key: save("tls.key", "PRIVATE KEY", got(x509.MarshalPKCS8PrivateKey(key)))}

	quiet := log.New(io.Discard, "", 0)
	proxy := &httputil.ReverseProxy{ErrorLog: quiet, Transport: &http.Transport{MaxIdleConnsPerHost: 16},
		Rewrite: func(r *httputil.ProxyRequest) {
			if found, ok := f.tenancies.Load(fingerprint.FindString(r.In.Header.Get("Authorization"))); ok {
				t := found.(*tenancy)
				t.requests.Add(1)
				r.Out.URL.Scheme, r.Out.URL.Host = "http", t.address
			}
		}}
	listener := got(tls.Listen("tcp", "127.0.0.1:443", f.tlsConfig()))
	go func() { panic((&http.Server{Handler: proxy, ErrorLog: quiet}).Serve(listener)) }()
	return f
}

func (f *front) tlsConfig() *tls.Config {
	pair := got(tls.LoadX509KeyPair(f.certificate, f.key))
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	return &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: roots, ServerName: "localhost"}
}
