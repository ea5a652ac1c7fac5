// Templates, prices and options as they cross the wire, in both generations.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::StartsWith;

class Profile : public Stack {
 protected:
  void Tag(const std::string& name, const std::string& value) {
    ChangePool(R"({"fields":{"freeformTags":{"cluster-autoscaler/node-template/)" + name + "\":\"" +
               value + "\"}}}");
  }
  std::string Capacity(const std::string& resource) {
    return Must(Template()).nodeinfo().status().capacity().at(resource).string();
  }
  std::string Cpus() { return Capacity("cpu"); }
  // Of an hour of the pool's next machine.
  absl::StatusOr<double> Price() {
    pb::PricingNodePriceRequest request;
    *request.mutable_node() = RealNode("", "template-node-for-" + pool_);
    request.mutable_starttime();
    request.mutable_endtime()->set_seconds(3600);
    const auto reply = Ask<pb::PricingNodePriceResponse>("PricingNodePrice", request);
    if (!reply.ok()) return reply.status();
    return reply->price();
  }
};
FOR_BOTH_KINDS(Profile);

TEST_P(Profile, AChangedPoolShowsInTheTemplateWithoutARestart) {
  Start(0);
  EXPECT_EQ(Cpus(), "8");
  Sim("tenancy", R"({"instanceConfigurations":[{"id":"either","instanceDetails":{
      "instanceType":"instance_options","options":[
        {"launchDetails":{"shape":"VM.Standard.E4.Flex","shapeConfig":{"vcpus":6}}},
        {"launchDetails":{"shape":"VM.Standard.E4.Flex","shapeConfig":{"ocpus":8}}}]}}]})");
  ChangePool(R"({"fields":{"instanceConfigurationId":"either","nodeShapeConfig":{"ocpus":3}}})");
  EXPECT_TRUE(Eventually([&] { return Cpus() == "6"; }));
  Tag("taint/a", "dedicated=ml:NoSchedule");
  ASSERT_TRUE(Eventually([&] { return Must(Template()).nodeinfo().spec().taints_size() == 1; }));
  EXPECT_EQ(Must(Template()).nodeinfo().spec().taints(0).value(), "ml");
}

// The field names are those of Oracle's SDK.
TEST_P(Profile, ReadsAllThatOciSaysOfTheNextMachine) {
  Sim("tenancy", R"({"instanceConfigurations":[{"id":"full","instanceDetails":{"launchDetails":{
      "shape":"VM.Standard.E4.Flex","shapeConfig":{"ocpus":4,"memoryInGBs":32},
      "sourceDetails":{"bootVolumeSizeInGBs":500},
      "preemptibleInstanceConfig":{"preemptionAction":{"type":"TERMINATE"}},
      "metadata":{"user_data":"oci-growfs -y; oke bootstrap"},
      "extendedMetadata":{"oke-native-pod-networking":"true","oke-max-pods":"62"}}}}]})");
  pool_ = AddPool("main", R"("instanceConfigurationId":"full",
      "nodeSourceDetails":{"bootVolumeSizeInGBs":500},
      "nodeMetadata":{"user_data":"oci-growfs -y"},
      "nodeConfigDetails":{
        "nodePoolPodNetworkOptionDetails":{"cniType":"OCI_VCN_IP_NATIVE","maxPodsPerNode":62},
        "placementConfigs":[{"availabilityDomain":"Uocm:US-ASHBURN-AD-1",
          "preemptibleNodeConfig":{"preemptionAction":{"type":"TERMINATE"}}}]})",
                  GetParam());
  StartProvider({"--nodes=0:9:" + pool_});
  EXPECT_EQ(Capacity("ephemeral-storage"), "512628992Ki");
  EXPECT_EQ(Capacity("pods"), "62");
  EXPECT_DOUBLE_EQ(Must(Price()), 0.074);
}

TEST_P(Profile, ASharedOrHalvedCoreChangesThePriceOrTheCpus) {
  const std::string burstable =
      R"({"ocpus":4,"memoryInGBs":32,"baselineOcpuUtilization":"BASELINE_1_8"})";
  Sim("tenancy", R"({"instanceConfigurations":[{"id":"odd","instanceDetails":{"launchDetails":{
      "shape":"VM.Standard.E4.Flex","shapeConfig":)" +
                     burstable + R"(,
      "platformConfig":{"isSymmetricMultiThreadingEnabled":false,"percentageOfCoresEnabled":50}}}}]})");
  pool_ = AddPool("main", R"("instanceConfigurationId":"odd","nodeShapeConfig":)" + burstable,
                  GetParam());
  StartProvider({"--nodes=0:9:" + pool_});
  EXPECT_DOUBLE_EQ(Must(Price()), 0.0605);
  EXPECT_EQ(Cpus(), GetParam() == "nodepool" ? "8" : "2");
}

class SeveralOptions : public Profile {};

TEST_F(SeveralOptions, PromiseOnlyWhatEachOfThemHas) {
  const std::string both = R"({"launchDetails":{"shape":"VM.Standard.E4.Flex","metadata":{
      "oke-native-pod-networking":"true","oke-max-pods":"110","oke-k8version":"v1.31.1"},)";
  const std::string big = both + R"("shapeConfig":{"ocpus":8},"preemptibleInstanceConfig":{}}})";
  const std::string small = both + R"("shapeConfig":{"ocpus":2}}})";
  for (const std::string& options :
       {absl::StrCat(big, ",", small), absl::StrCat(small, ",", big)}) {
    Sim("tenancy", R"({"instanceConfigurations":[{"id":"mix","instanceDetails":{"options":[)" +
                       options + "]}}]}");
    pool_ = AddPool("main", R"("instanceConfigurationId":"mix")", "instancepool");
    StartProvider({"--nodes=0:9:" + pool_});
    const auto node = Must(Template()).nodeinfo();
    EXPECT_EQ(Capacity("pods"), "31");
    EXPECT_FALSE(node.metadata().labels().contains("oci.oraclecloud.com/oke-is-preemptible"));
    EXPECT_EQ(node.spec().taints_size(), 1);
    EXPECT_GT(Must(Price()), 1e6) << "a mix of sizes has no price, and so is the dearest";
  }
}

TEST_P(Profile, PricesRealNodesAndTemplates) {
  Start(1);
  pb::PricingNodePriceRequest request;
  const auto price = [&](const Node& node) {
    *request.mutable_node() = node;
    return Ask<pb::PricingNodePriceResponse>("PricingNodePrice", request);
  };
  const Node real = RealNode("oci://" + Machines()[0]);
  EXPECT_THAT(Text(price(real)), StartsWith("INVALID_ARGUMENT"));
  request.mutable_starttime()->set_seconds(100);
  request.mutable_endtime()->set_seconds(3700);
  EXPECT_DOUBLE_EQ(Must(price(real)).price(), 0.148);
  request.Clear();
  request.mutable_starttimestamp()->set_seconds(100);
  request.mutable_endtimestamp()->set_seconds(1900);
  EXPECT_DOUBLE_EQ(
      Must(price(RealNode("", "template-node-for-" + pool_ + "-123-upcoming-0"))).price(), 0.074);
  EXPECT_DOUBLE_EQ(Must(price(RealNode("", Must(Template()).nodeinfo().metadata().name()))).price(),
                   0.074);
  EXPECT_THAT(Text(price(RealNode("", "template-node-for-nobody-1"))), StartsWith("NOT_FOUND"));
}

TEST_P(Profile, PricesPods) {
  Start(0);
  pb::PricingPodPriceRequest request;
  const auto price = [&] { return Ask<pb::PricingPodPriceResponse>("PricingPodPrice", request); };
  request.mutable_starttime();
  request.mutable_endtime()->set_seconds(3600);
  auto& resources = *request.mutable_pod()->mutable_spec()->add_containers()->mutable_resources();
  (*resources.mutable_requests())["cpu"].set_string("8000m");
  (*resources.mutable_limits())["cpu"].set_string("16");
  (*resources.mutable_limits())["memory"].set_string("32Gi");
  EXPECT_DOUBLE_EQ(Must(price()).price(), 0.148);
  const auto plain = request.pod();
  auto& spec = *request.mutable_pod()->mutable_spec();
  auto& sidecar = *spec.add_initcontainers();
  sidecar.set_restartpolicy("Always");
  (*sidecar.mutable_resources()->mutable_requests())["cpu"].set_string("4");
  (*resources.mutable_limits())["nvidia.com/gpu"].set_string("2");
  EXPECT_DOUBLE_EQ(Must(price()).price(), 4.198);
  (*spec.mutable_resources()->mutable_requests())["cpu"].set_string("16");
  EXPECT_DOUBLE_EQ(Must(price()).price(), 4.248);
  request.set_pod_bytes(plain.SerializeAsString());
  request.clear_pod();
  EXPECT_DOUBLE_EQ(Must(price()).price(), 0.148);
  request.set_pod_bytes("\xff");
  EXPECT_THAT(Text(price()), StartsWith("INVALID_ARGUMENT"));
}

TEST_P(Profile, SendsOptionsOnlyWithOverridesAndThenEchoesEveryOtherDefault) {
  Start(0);
  pb::NodeGroupAutoscalingOptionsRequest request;
  request.set_id(pool_);
  pb::NodeGroupAutoscalingOptions& defaults = *request.mutable_defaults();
  defaults.set_scaledownutilizationthreshold(0.5);
  defaults.set_ignoredaemonsetsutilization(true);
  defaults.mutable_scaledownunreadytime()->set_duration(1'500'000'000);
  defaults.mutable_maxnodeprovisionduration()->set_seconds(900);
  const auto reply = [&] {
    return Must(Ask<pb::NodeGroupAutoscalingOptionsResponse>("NodeGroupGetOptions", request));
  };
  const auto options = [&] { return reply().nodegroupautoscalingoptions().ShortDebugString(); };
  EXPECT_FALSE(reply().has_nodegroupautoscalingoptions());

  Tag("autoscaling-options/a", "scaleDownUnneededTime=20m,scaleDownGpuUtilizationThreshold=0.3");
  ASSERT_TRUE(Eventually([&] { return reply().has_nodegroupautoscalingoptions(); }));
  EXPECT_EQ(options(),
            "scaleDownUtilizationThreshold: 0.5 scaleDownGpuUtilizationThreshold: 0.3 "
            "scaleDownUnneededTime { duration: 1200000000000 } scaleDownUnreadyTime { duration: "
            "1500000000 } "
            "MaxNodeProvisionTime { duration: 900000000000 } ignoreDaemonSetsUtilization: true "
            "scaleDownUnneededDuration { seconds: 1200 } scaleDownUnreadyDuration { seconds: 1 "
            "nanos: 500000000 } "
            "MaxNodeProvisionDuration { seconds: 900 }");

  Tag("autoscaling-options/b",
      "scaleDownUtilizationThreshold=0.1,scaleDownUnreadyTime=1s,maxNodeProvisionTime=2s,"
      "zeroOrMaxNodeScaling=true,ignoreDaemonSetsUtilization=false");
  ASSERT_TRUE(
      Eventually([&] { return absl::StrContains(options(), "zeroOrMaxNodeScaling: true"); }));
  const pb::NodeGroupAutoscalingOptions all = reply().nodegroupautoscalingoptions();
  EXPECT_EQ(all.scaledownutilizationthreshold(), 0.1);
  EXPECT_EQ(all.scaledownunreadyduration().seconds(), 1);
  EXPECT_EQ(all.maxnodeprovisiontime().duration(), 2'000'000'000);
  EXPECT_FALSE(all.ignoredaemonsetsutilization());
}

TEST_P(Profile, APausedPoolIsPinnedAtItsSize) {
  pool_ = AddPool("main", R"("size":2)", GetParam());
  StartProvider(
      {"--nodes=0:9:" + pool_,
       "--config=" + scratch_.Write("config.yaml", "pools: [{name: main, paused: true}]")});
  const pb::NodeGroup group =
      Must(Ask<pb::NodeGroupsResponse>("NodeGroups", pb::NodeGroupsRequest())).nodegroups(0);
  EXPECT_EQ(group.minsize(), 2);
  EXPECT_EQ(group.maxsize(), 2);
  EXPECT_THAT(Increase(1), StartsWith("FAILED_PRECONDITION"));
  EXPECT_THAT(Delete({RealNode(Machines()[0])}), StartsWith("FAILED_PRECONDITION"));
}

TEST_P(Profile, WarnsWhenARealNodesHamiInventoryIsSmallerThanPromised) {
  Start(1);
  Tag("gpu", "stack=biren,count=1");
  ASSERT_TRUE(
      Eventually([&] { return Must(Template()).nodeinfo().metadata().annotations_size() == 1; }));
  Node node = RealNode(Machines()[0]);
  (*node.mutable_annotations())["hami.io/node-biren-register"] =
      R"([{"id":"a","count":1,"devmem":32512}])";
  EXPECT_EQ(GroupOf(node), pool_);
  EXPECT_THAT(provider_->Log(), testing::HasSubstr("its cards have 32512 MiB"));
}

}  // namespace
}  // namespace testing_support
