package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/oracle/oci-go-sdk/v65/common/auth"
	"github.com/oracle/oci-go-sdk/v65/core"
)

type fileToken string

func (path fileToken) ServiceAccountToken() (string, error) {
	token, err := os.ReadFile(string(path))
	return string(token), err
}

func TestSDKSignsInEachWay(t *testing.T) {
	const podHost = "127.0.0.250"
	sim := startSimulator(t, "basic.yaml", "--workload-identity-host", podHost)
	file := func(name string) string { return filepath.Join(filepath.Dir(sim.configFile), name) }
	for name, value := range map[string]string{
		"OCI_METADATA_BASE_URL":                    sim.url + "/opc/v2",
		"OCI_SDK_AUTH_CLIENT_REGION_URL":           sim.url,
		"OCI_RESOURCE_PRINCIPAL_VERSION":           "2.2",
		"OCI_RESOURCE_PRINCIPAL_REGION":            "us-ashburn-1",
		"OCI_RESOURCE_PRINCIPAL_RPST":              file("token"),
		"OCI_RESOURCE_PRINCIPAL_PRIVATE_PEM":       file("key.pem"),
		"KUBERNETES_SERVICE_HOST":                  podHost,
		"OCI_KUBERNETES_SERVICE_ACCOUNT_CERT_PATH": file("ca.crt"),
	} {
		t.Setenv(name, value)
	}
	podToken := fileToken(file("pod-token"))
	for way, credentials := range map[string]common.ConfigurationProvider{
		"security token":     got(common.ConfigurationProviderForSessionTokenWithProfile(sim.configFile, "SESSION", "")),
		"instance principal": got(auth.InstancePrincipalConfigurationProvider()),
		"delegation token":   got(auth.InstancePrincipalDelegationTokenConfigurationProvider(new(string(got(os.ReadFile(file("delegation-token"))))))),
		"resource principal": got(auth.ResourcePrincipalConfigurationProvider()),
		"workload identity":  got(auth.OkeWorkloadIdentityConfigurationProviderWithServiceAccountTokenProvider(podToken)),
	} {
		expect(t, way+": key id", got(credentials.KeyID())[:3], "ST$")
		client := got(core.NewComputeClientWithConfigurationProvider(credentials))
		client.Host = sim.url
		expect(t, way+": shapes, once for each of three domains", len(got(client.ListShapes(t.Context(), core.ListShapesRequest{CompartmentId: compartment})).Items), 9)
	}
}
