// Templates, prices and options as they cross the wire, in both generations.
#include "absl/strings/match.h"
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
  std::string Cpus() { return Must(Template()).nodeinfo().status().capacity().at("cpu").string(); }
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
  request.set_pod_bytes(request.pod().SerializeAsString());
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
  EXPECT_THAT(provider_->Log(), testing::HasSubstr("start-up allowance"));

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
