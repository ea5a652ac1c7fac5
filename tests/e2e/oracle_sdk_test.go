package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/oracle/oci-go-sdk/v65/containerengine"
	"github.com/oracle/oci-go-sdk/v65/core"
	"github.com/oracle/oci-go-sdk/v65/limits"
	"github.com/oracle/oci-go-sdk/v65/workrequests"
)

// Oracle's own SDK signs and performs each operation that the simulator has, and decodes the reply.

var compartment = new("ocid1.compartment.oc1..sim")

func startForSDK(t *testing.T) (*simulator, common.ConfigurationProvider) {
	t.Parallel()
	sim := startSimulator(t, "basic.yaml")
	sim.post("settings", object{"pageSize": 2, "bootTime": "0s", "launchTime": "0s", "terminateTime": "1h"})
	credentials, err := common.ConfigurationProviderFromFile(sim.configFile, "")
	must(t, err)
	return sim, credentials
}

// got unwraps a result. A panic fails the test with the SDK's error.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect[T any](t testing.TB, what string, actual, wanted T) {
	t.Helper()
	if !reflect.DeepEqual(actual, wanted) {
		t.Errorf("%s: got %v, want %v", what, actual, wanted)
	}
}

func expectRefusal(t *testing.T, err error, status int, code string) {
	t.Helper()
	failure, ok := common.IsServiceError(err)
	if !ok || failure.GetHTTPStatusCode() != status || failure.GetCode() != code || failure.GetOpcRequestID() == "" {
		t.Errorf("got %v, want %d %s", err, status, code)
	}
}

// expectComplete checks the fields that the SDK's model calls mandatory, which its decoder does not.
func expectComplete(t *testing.T, model any) {
	t.Helper()
	value := reflect.ValueOf(model)
	for i := range value.NumField() {
		if field := value.Type().Field(i); field.Tag.Get("mandatory") == "true" && value.Field(i).IsZero() {
			t.Errorf("%T lacks %s", model, field.Name)
		}
	}
	_, err := model.(interface{ ValidateEnumValue() (bool, error) }).ValidateEnumValue()
	must(t, err)
}

func TestSDKReadsImagesAndWhatMachinesWereLaunchedWith(t *testing.T) {
	sim, credentials := startForSDK(t)
	ctx, image := t.Context(), new("ocid1.image.oc1.iad.ol9")
	sim.post("tenancy", object{"images": []object{{"id": image, "compartmentId": compartment,
		"operatingSystem": "Oracle Linux", "operatingSystemVersion": "9"}}})
	vnic := object{"createVnicDetails": object{"subnetId": "s", "ipCount": 32, "applicationResources": []string{"fast"}}}
	sim.post("pools/"+okePool, object{"fields": object{"secondaryVnics": []object{vnic},
		"nodeSourceDetails": object{"sourceType": "IMAGE", "imageId": image}}})
	sim.post("pools/"+okePool, object{"size": 1})
	sim.post("pools/"+okePool, object{"fields": object{"nodeShapeConfig": object{"ocpus": 2}}})

	client := got(core.NewComputeClientWithConfigurationProvider(credentials))
	client.Host = sim.url
	read := got(client.GetImage(ctx, core.GetImageRequest{ImageId: image})).Image
	expectComplete(t, read)
	expect(t, "version", *read.OperatingSystemVersion, "9")
	instance := got(client.ListInstances(ctx, core.ListInstancesRequest{CompartmentId: compartment})).Items[0]
	expectComplete(t, instance)
	expect(t, "OCPUs", *instance.ShapeConfig.Ocpus, 8)
	expect(t, "image", instance.SourceDetails.(core.InstanceSourceViaImageDetails).ImageId, image)

	engine := got(containerengine.NewContainerEngineClientWithConfigurationProvider(credentials))
	engine.Host = sim.url
	details := got(engine.GetNodePool(ctx, containerengine.GetNodePoolRequest{NodePoolId: &okePool})).SecondaryVnics[0].CreateVnicDetails
	expect(t, "addresses", *details.IpCount, 32)
	expect(t, "application resources", details.ApplicationResources, []string{"fast"})
}

func TestSDKDrivesAnInstancePool(t *testing.T) {
	sim, credentials := startForSDK(t)
	ctx, id := t.Context(), new(instancePool("compute"))
	client := got(core.NewComputeManagementClientWithConfigurationProvider(credentials))
	client.Host = sim.url
	resize := func(size int, etag, token *string) (core.UpdateInstancePoolResponse, error) {
		return client.UpdateInstancePool(ctx, core.UpdateInstancePoolRequest{InstancePoolId: id, IfMatch: etag,
			OpcRetryToken: token, UpdateInstancePoolDetails: core.UpdateInstancePoolDetails{Size: &size}})
	}

	pool := got(client.GetInstancePool(ctx, core.GetInstancePoolRequest{InstancePoolId: id}))
	expectComplete(t, pool.InstancePool)
	expectComplete(t, got(client.ListInstancePools(ctx, core.ListInstancePoolsRequest{CompartmentId: compartment})).Items[0])
	configuration := got(client.GetInstanceConfiguration(ctx,
		core.GetInstanceConfigurationRequest{InstanceConfigurationId: pool.InstanceConfigurationId}))
	expectComplete(t, configuration.InstanceConfiguration)
	expect(t, "OCPUs", *configuration.InstanceDetails.(core.ComputeInstanceDetails).LaunchDetails.ShapeConfig.Ocpus, 8)

	expect(t, "size", *got(resize(3, pool.Etag, new("token"))).Size, 3)
	expect(t, "size, replayed", *got(resize(3, pool.Etag, new("token"))).Size, 3)
	_, err := resize(4, pool.Etag, nil)
	expectRefusal(t, err, 412, "NoEtagMatch")

	list := core.ListInstancePoolInstancesRequest{InstancePoolId: id, CompartmentId: compartment}
	first := got(client.ListInstancePoolInstances(ctx, list))
	list.Page = first.OpcNextPage
	second := got(client.ListInstancePoolInstances(ctx, list))
	expect(t, "page lengths", []int{len(first.Items), len(second.Items)}, []int{2, 1})
	expect(t, "last page", second.OpcNextPage, nil)
	expectComplete(t, first.Items[0])
	expect(t, "state", *first.Items[0].State, "Running")

	detach := func(instance *string) (core.DetachInstancePoolInstanceResponse, error) {
		return client.DetachInstancePoolInstance(ctx, core.DetachInstancePoolInstanceRequest{InstancePoolId: id,
			DetachInstancePoolInstanceDetails: core.DetachInstancePoolInstanceDetails{
				InstanceId: instance, IsDecrementSize: new(true), IsAutoTerminate: new(true)}})
	}
	removal := got(detach(first.Items[1].Id)).OpcWorkRequestId
	expect(t, "unnamed deaths after a detach", sim.state().UnnamedDeaths, 0)
	got(resize(1, nil, nil))
	expect(t, "unnamed deaths after a shrink", sim.state().UnnamedDeaths, 1)
	expect(t, "survivor", sim.live(*id)[0].ID, *second.Items[0].Id)

	sim.post("pools/"+*id, object{"launchBudget": 0})
	expect(t, "state", got(resize(2, nil, nil)).LifecycleState, core.InstancePoolLifecycleStateScaling)
	_, err = detach(second.Items[0].Id)
	expectRefusal(t, err, 409, "IncorrectState")

	sim.post("settings", object{"pageSize": 50})
	work := got(workrequests.NewWorkRequestClientWithConfigurationProvider(credentials))
	work.Host = sim.url
	expect(t, "removal", got(work.GetWorkRequest(ctx, workrequests.GetWorkRequestRequest{WorkRequestId: removal})).Status,
		workrequests.WorkRequestStatusSucceeded)
	requests := got(work.ListWorkRequests(ctx, workrequests.ListWorkRequestsRequest{CompartmentId: compartment, ResourceId: id})).Items
	launch := requests[len(requests)-1]
	expectComplete(t, launch)
	failure := got(work.ListWorkRequestErrors(ctx, workrequests.ListWorkRequestErrorsRequest{WorkRequestId: launch.Id})).Items[0]
	expectComplete(t, failure)
	expect(t, "message", *failure.Message, "Out of host capacity.")
}

func TestSDKDrivesANodePool(t *testing.T) {
	sim, credentials := startForSDK(t)
	ctx, id := t.Context(), new(nodePool("oke"))
	client := got(containerengine.NewContainerEngineClientWithConfigurationProvider(credentials))
	client.Host = sim.url
	read := func() containerengine.GetNodePoolResponse {
		return got(client.GetNodePool(ctx, containerengine.GetNodePoolRequest{NodePoolId: id}))
	}

	sim.post("pools/"+*id, object{"launchBudget": 2})
	update := containerengine.UpdateNodePoolRequest{NodePoolId: id, IfMatch: read().Etag}
	update.NodeConfigDetails = &containerengine.UpdateNodePoolNodeConfigDetails{Size: new(3)}
	launch := got(client.UpdateNodePool(ctx, update)).OpcWorkRequestId
	_, err := client.UpdateNodePool(ctx, update)
	expectRefusal(t, err, 412, "NoEtagMatch")

	pool := read()
	expectComplete(t, pool.NodePool)
	expectComplete(t, pool.NodeConfigDetails.PlacementConfigs[0])
	expect(t, "node state", pool.Nodes[0].LifecycleState, containerengine.NodeLifecycleStateActive)
	expect(t, "failed node's id", *pool.Nodes[2].Id, "")
	expectComplete(t, *pool.Nodes[2].NodeError)
	summary := got(client.ListNodePools(ctx, containerengine.ListNodePoolsRequest{CompartmentId: compartment})).Items[0]
	expect(t, "listed size", *summary.NodeConfigDetails.Size, 3)

	expectComplete(t, got(client.GetWorkRequest(ctx, containerengine.GetWorkRequestRequest{WorkRequestId: launch})).WorkRequest)
	requests := got(client.ListWorkRequests(ctx, containerengine.ListWorkRequestsRequest{CompartmentId: compartment, ResourceId: id,
		ResourceType: containerengine.ListWorkRequestsResourceTypeNodepool, SortOrder: containerengine.ListWorkRequestsSortOrderDesc})).Items
	expect(t, "operation", requests[0].OperationType, containerengine.WorkRequestOperationTypeNodepoolReconcile)
	failure := got(client.ListWorkRequestErrors(ctx,
		containerengine.ListWorkRequestErrorsRequest{CompartmentId: compartment, WorkRequestId: launch})).Items[0]
	expectComplete(t, failure)
	expect(t, "names the shortage", strings.Contains(*failure.Message, "Out of host capacity."), true)

	deletion := containerengine.DeleteNodeRequest{NodePoolId: id, NodeId: pool.Nodes[1].Id, IsDecrementSize: new(true),
		OverrideEvictionGraceDuration: new("PT0M"), IsForceDeletionAfterOverrideGraceDuration: new(true)}
	expect(t, "status", got(client.DeleteNode(ctx, deletion)).RawResponse.StatusCode, 202)
	_, err = client.DeleteNode(ctx, deletion)
	expectRefusal(t, err, 409, "Conflict")
	expect(t, "size", *read().NodeConfigDetails.Size, 2)
	expect(t, "node state", read().Nodes[1].LifecycleState, containerengine.NodeLifecycleStateDeleting)
}

func TestSDKReadsShapesAndCapacity(t *testing.T) {
	sim, credentials := startForSDK(t)
	client := got(core.NewComputeClientWithConfigurationProvider(credentials))
	client.Host = sim.url
	first := got(client.ListShapes(t.Context(), core.ListShapesRequest{CompartmentId: compartment, AvailabilityDomain: new("Uocm:US-ASHBURN-AD-1")}))
	expect(t, "GB per OCPU", *first.Items[0].MemoryOptions.DefaultPerOcpuInGBs, 12)
	second := got(client.ListShapes(t.Context(), core.ListShapesRequest{CompartmentId: compartment, AvailabilityDomain: new("Uocm:US-ASHBURN-AD-1"), Page: first.OpcNextPage}))
	expect(t, "GPUs", *second.Items[0].Gpus, 1)

	sim.post("pools/"+nodePool("oke"), object{"launchBudget": 0})
	report := got(client.CreateComputeCapacityReport(t.Context(), core.CreateComputeCapacityReportRequest{
		CreateComputeCapacityReportDetails: core.CreateComputeCapacityReportDetails{
			CompartmentId: new(got(credentials.TenancyOCID())), AvailabilityDomain: new("Uocm:US-ASHBURN-AD-1"),
			ShapeAvailabilities: []core.CreateCapacityReportShapeAvailabilityDetails{
				{InstanceShape: new("VM.Standard.E4.Flex")}, {InstanceShape: new("VM.Standard.E5.Flex")}}}}))
	expectComplete(t, report.ComputeCapacityReport)
	expect(t, "E4", report.ShapeAvailabilities[0].AvailabilityStatus, "OUT_OF_HOST_CAPACITY")
	expect(t, "E5", report.ShapeAvailabilities[1].AvailabilityStatus, "AVAILABLE")
}

func TestSDKReadsAddresses(t *testing.T) {
	sim, credentials := startForSDK(t)
	ctx := t.Context()
	sim.post("pools/"+computePool, object{"size": 1})
	eventually(t, "a machine", func() bool { return len(sim.live(computePool)) == 1 })

	compute := got(core.NewComputeClientWithConfigurationProvider(credentials))
	vcn := got(core.NewVirtualNetworkClientWithConfigurationProvider(credentials))
	compute.Host, vcn.Host = sim.url, sim.url
	launched := sim.live(computePool)[0]
	attachment := got(compute.ListVnicAttachments(ctx, core.ListVnicAttachmentsRequest{CompartmentId: compartment, InstanceId: &launched.ID})).Items[0]
	expectComplete(t, attachment)
	vnic := got(vcn.GetVnic(ctx, core.GetVnicRequest{VnicId: attachment.VnicId})).Vnic
	expectComplete(t, vnic)
	expect(t, "address", *vnic.PrivateIp, launched.Address)
}

func TestSDKIsRefusedWithAnotherKey(t *testing.T) {
	sim, real := startForSDK(t)
	key := x509.MarshalPKCS1PrivateKey(got(rsa.GenerateKey(rand.Reader, 2048)))
	client := got(core.NewComputeClientWithConfigurationProvider(common.NewRawConfigurationProvider(
		got(real.TenancyOCID()), got(real.UserOCID()), got(real.Region()), got(real.KeyFingerprint()),
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: key})), nil)))
	client.Host = sim.url
	_, err := client.ListShapes(t.Context(), core.ListShapesRequest{CompartmentId: compartment})
	expectRefusal(t, err, 401, "NotAuthenticated")
}

func TestSDKReadsLimitsQuotasAndReservations(t *testing.T) {
	sim, credentials := startForSDK(t)
	ctx, domain, reservation := t.Context(), new("Uocm:US-ASHBURN-AD-1"), new("ocid1.capacityreservation.oc1.iad.r")
	size := object{"ocpus": 4, "memoryInGBs": 32}
	reserved := object{"placementConfigs": []object{{"availabilityDomain": domain, "capacityReservationId": reservation}}}
	sim.post("tenancy", object{
		"limits": []object{{"name": "standard-e4-core-count", "counts": "ocpus", "value": 22.5},
			{"name": "standard-e4-memory-count", "counts": "memoryInGBs", "value": 999, "scopeType": "REGION", "quotas": object{*compartment: 100}}},
		"reservations": []object{{"id": reservation, "instanceReservationConfigs": []object{{"instanceShape": e4, "instanceShapeConfig": size, "reservedCount": 3}}}},
		"nodePools": []object{{"id": nodePool("open"), "name": "open", "size": 2, "nodeShape": e4, "nodeShapeConfig": size},
			{"id": nodePool("reserved"), "name": "reserved", "size": 1, "nodeShape": e4, "nodeShapeConfig": size, "nodeConfigDetails": reserved}}})

	client := got(limits.NewLimitsClientWithConfigurationProvider(credentials))
	client.Host = sim.url
	definitions := got(client.ListLimitDefinitions(ctx, limits.ListLimitDefinitionsRequest{CompartmentId: new(got(credentials.TenancyOCID())), ServiceName: new("compute")})).Items
	expectComplete(t, definitions[0])
	expect(t, "scope", definitions[0].ScopeType, limits.LimitDefinitionSummaryScopeTypeAd)
	expect(t, "availability is supported", *definitions[0].IsResourceAvailabilitySupported, true)

	request := limits.GetResourceAvailabilityRequest{ServiceName: new("compute"), LimitName: definitions[0].Name, CompartmentId: compartment, AvailabilityDomain: domain}
	expect(t, "cores", got(client.GetResourceAvailability(ctx, request)).ResourceAvailability, limits.ResourceAvailability{
		Used: new(int64(8)), Available: new(int64(14)), FractionalUsage: new(float32(8)), FractionalAvailability: new(float32(14.5))})
	request.LimitName = definitions[1].Name
	_, err := client.GetResourceAvailability(ctx, request)
	expectRefusal(t, err, 400, "InvalidParameter")
	request.AvailabilityDomain = nil
	memory := got(client.GetResourceAvailability(ctx, request))
	expect(t, "memory and its quota", []float32{*memory.FractionalAvailability, *memory.EffectiveQuotaValue}, []float32{36, 100})

	compute := got(core.NewComputeClientWithConfigurationProvider(credentials))
	compute.Host = sim.url
	read := got(compute.GetComputeCapacityReservation(ctx, core.GetComputeCapacityReservationRequest{CapacityReservationId: reservation})).ComputeCapacityReservation
	config := read.InstanceReservationConfigs[0]
	expectComplete(t, read)
	expectComplete(t, config)
	expect(t, "reserved, used and OCPUs", []int64{*config.ReservedCount, *config.UsedCount, int64(*config.InstanceShapeConfig.Ocpus)}, []int64{3, 1, 4})
	shapes := got(compute.ListShapes(ctx, core.ListShapesRequest{CompartmentId: compartment, AvailabilityDomain: new("Uocm:US-ASHBURN-AD-1")})).Items
	flexible := shapes[slices.IndexFunc(shapes, func(shape core.Shape) bool { return *shape.Shape == e4 })]
	expect(t, "a shape's limits", flexible.QuotaNames, []string{"standard-e4-core-count", "standard-e4-memory-count"})

	// The quota leaves room for one of the two.
	sim.post("pools/"+nodePool("open"), object{"size": 4})
	expect(t, "machines and failed launches", []int{len(sim.live(nodePool("open"))), sim.state().Pools[nodePool("open")].FailedLaunches}, []int{3, 1})
}
