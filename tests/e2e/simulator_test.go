package e2e

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func binary(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("BIN_DIR"), "../../build/bin"), name)
}

type simulator struct {
	t          testing.TB
	url        string
	configFile string
}

type machine struct{ ID, Name, State, Address, Domain string }

// What CreateNodePool was asked for.
type madePool struct {
	NodeShape         string
	NodeShapeConfig   struct{ Ocpus, MemoryInGBs float64 }
	FreeformTags      map[string]string
	NodeMetadata      map[string]string
	InitialNodeLabels []struct{ Key, Value string }
	NodeConfigDetails struct {
		PlacementConfigs []struct {
			AvailabilityDomain    string
			PreemptibleNodeConfig object
		}
	}
}

type simulatorState struct {
	Pools map[string]struct {
		Size, FailedLaunches int
		Machines             []machine
		Made                 *madePool
	}
	UnnamedDeaths int
}

// startSimulator loads a file of testdata.
func startSimulator(t testing.TB, tenancy string, flags ...string) *simulator {
	folder := t.TempDir()
	p := start(t, nil, binary("oci-sim"), append(flags, "--tenancy", "testdata/"+tenancy, "--credentials", folder)...)
	return &simulator{t, p.await(t, `listening on (\S+)\n`), filepath.Join(folder, "config")}
}

func (s *simulator) post(path string, body any) {
	s.t.Helper()
	must(s.t, exchange(http.DefaultClient, "POST", s.url+"/sim/"+path, nil, body, nil))
}

func (s *simulator) tryState() (state simulatorState, err error) {
	err = exchange(http.DefaultClient, "GET", s.url+"/sim/state", nil, nil, &state)
	return state, err
}

func (s *simulator) state() simulatorState {
	s.t.Helper()
	state, err := s.tryState()
	must(s.t, err)
	return state
}

// live returns the machines of a pool that are not on their way out.
func (s *simulator) live(pool string) (machines []machine) {
	for _, m := range s.state().Pools[pool].Machines {
		if !strings.HasPrefix(m.State, "terminat") {
			machines = append(machines, m)
		}
	}
	return machines
}

func instancePool(name string) string { return "ocid1.instancepool.oc1.iad." + name }
func nodePool(name string) string     { return "ocid1.nodepool.oc1.iad." + name }
