// The benchmark. scripts/bench runs it; docs/performance.md says what it measures and how.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"strings"
	"time"
)

var (
	binaries = flag.String("bin", "build/bin", "the folder with the provider, the simulator and the C++ floor")
	peerPath = flag.String("peer", "", "upstream's example server, built with the tag oci")
	others   = flag.String("against", "", "other builds of the provider for the warm loop, separated by commas")
	parts    = flag.String("parts", "warm,start,endure,scale", "any of warm, start, endure, idle, scale, first, soak, decide and replace")
	kindList = flag.String("kinds", "instancepool,nodepool", "the kinds of pool")
	rounds   = flag.Int("rounds", 9, "how often each figure is taken")
	duration = flag.Duration("duration", 10*time.Minute, "of the parts endure, idle and soak")
	chart    = flag.String("chart", "", "where to write the warm loops as SVG")
	floorAt  = flag.String("serve-floor", "", "be the Go floor at this address")
)

const pools, nodesPerPool = 100, 50

func main() {
	flag.Parse()
	if *floorAt != "" {
		serveFloor(*floorAt)
	}
	// The peer cannot be told to stay away from OCI.
	if interfaces := got(net.Interfaces()); len(interfaces) == 0 || !onlyLoopback(interfaces) {
		log.Fatal("run this through scripts/bench, in a network that has only loopback")
	}
	b := newBench()
	defer b.close()
	kinds := strings.Split(*kindList, ",")
	measures := map[string]func([]string){"warm": b.warm, "start": b.starts, "endure": b.endure,
		"idle": b.idle, "scale": b.scale, "first": b.first, "soak": b.soak, "decide": b.decide, "replace": b.replace}
	for _, part := range strings.Split(*parts, ",") {
		measure, known := measures[part]
		if !known {
			panic("no such part: " + part)
		}
		fmt.Printf("\n== %s\n", part)
		measure(kinds)
		b.stopAll()
	}
}

func onlyLoopback(interfaces []net.Interface) bool {
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			return false
		}
	}
	return true
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func got[T any](value T, err error) T {
	must(err)
	return value
}

func await(what string, holds func() bool) {
	for end := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			panic("timed out waiting for " + what)
		}
	}
}

func writeFile(path string, content []byte) string {
	must(os.WriteFile(path, content, 0o600))
	return path
}
