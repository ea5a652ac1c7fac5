// Machines that were launched before their pool changed, and the image that a pool names.
#include <csignal>

#include "absl/strings/str_cat.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Outdated : public Stack {
 protected:
  void Halve() {
    Sim("tenancy", R"({"instanceConfigurations":[{"id":"half","instanceDetails":{"launchDetails":{
        "shape":"VM.Standard.E4.Flex","shapeConfig":{"ocpus":2,"memoryInGBs":32}}}}]})");
    ChangePool(R"({"fields":{"instanceConfigurationId":"half","nodeShapeConfig":{"ocpus":2}}})");
  }
  std::vector<std::string> InStatus() {
    return Status()["pools"].Items().at(0)["outdatedMachines"].Strings();
  }
  // Of each group: "min<=target<=max".
  std::vector<std::string> Sizes() {
    std::vector<std::string> sizes;
    const auto reply = Must(Ask<pb::NodeGroupsResponse>("NodeGroups", pb::NodeGroupsRequest()));
    for (const pb::NodeGroup& group : reply.nodegroups()) {
      sizes.push_back(std::to_string(group.minsize()) + "<=" + std::to_string(Target(group.id())) +
                      "<=" + std::to_string(group.maxsize()));
    }
    return sizes;
  }
};
FOR_BOTH_KINDS(Outdated);

TEST_P(Outdated, AreReportedAlsoIfThePoolChangedBeforeTheStart) {
  Start(3);
  const std::vector<std::string> old = Machines();
  EXPECT_THAT(Run({"check", "--nodes=0:9:" + pool_}).output, Not(HasSubstr("last changed")));
  Halve();
  EXPECT_TRUE(Eventually([&] { return InStatus() == old; }));
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Settles(4));
  EXPECT_EQ(InStatus(), old);
  EXPECT_THAT(Groups(), ElementsAre(pool_, pool_ + "-outdated"));
  RestartProvider(SIGKILL);
  ASSERT_TRUE(Settles(4));
  EXPECT_EQ(InStatus(), old);
  EXPECT_THAT(Page("/metrics").body, testing::ContainsRegex("pool_outdated_machines.* 3\n"));
  EXPECT_THAT(Run({"check", "--nodes=0:9:" + pool_}).output,
              HasSubstr("3 machine(s) were launched before the pool last changed"));
}

TEST_P(Outdated, StaySoThroughARestartWhenOnlyTheVersionOrTheLabelsChanged) {
  Start(2);
  const std::vector<std::string> old = Machines();
  const auto change = [&](const std::string& name, const char* metadata, const char* fields) {
    Sim("tenancy", absl::StrCat(R"({"instanceConfigurations":[{"id":")", name,
                                R"(","instanceDetails":{"launchDetails":{
        "shape":"VM.Standard.E4.Flex","shapeConfig":{"ocpus":4,"memoryInGBs":32},"metadata":{)",
                                metadata, "}}}}]}"));
    ChangePool(
        absl::StrCat(R"({"fields":{"instanceConfigurationId":")", name, "\",", fields, "}}"));
    RestartProvider(SIGKILL);
  };
  change("labels", R"("oke-initial-node-labels":"team=ml")",
         R"("initialNodeLabels":[{"key":"team","value":"ml"}])");
  for (const std::string& machine : old) {
    Node node = RealNode(machine, machine.substr(machine.size() - 4));
    (*node.mutable_labels())["kubernetes.io/hostname"] = node.name();
    EXPECT_EQ(GroupOf(node), pool_ + "-outdated");
  }
  EXPECT_EQ(InStatus(), old);

  change("version", R"("oke-k8version":"v1.34.1")",
         R"("initialNodeLabels":[],"kubernetesVersion":"v1.34.1")");
  ASSERT_TRUE(Settles(2));
  EXPECT_EQ(InStatus(), old);
}

TEST_P(Outdated, AListingOfInstancesThatIsSlowHoldsUpNeitherTheStartNorAWrite) {
  pool_ = AddPool("main", R"("size":2)", GetParam());
  const std::vector<std::string> old = Machines();
  Halve();
  Sim("faults", R"([{"operation":"ListInstances","mode":"delay","delay":"12s"}])");
  StartProvider({"--nodes=0:9:" + pool_});
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Eventually([&] { return SimSize() == 3; }));
  EXPECT_THAT(InStatus(), testing::IsEmpty());
  EXPECT_THAT(Run({"check", "--nodes=0:9:" + pool_, "--list-interval=1s"}).output,
              HasSubstr("2 machine(s) were launched"));
  EXPECT_TRUE(Eventually([&] { return InStatus() == old; }));
}

TEST_P(Outdated, FormAGroupThatOnlyShrinksAndSharesThePoolsLimits) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  StartProvider({"--nodes=2:5:" + pool_});
  ASSERT_TRUE(Settles(3));
  const std::vector<std::string> old = Machines();
  const std::string part = pool_ + "-outdated";
  EXPECT_THAT(Sizes(), ElementsAre("2<=3<=5"));
  Halve();
  ASSERT_TRUE(Eventually([&] { return Groups().size() == 2; }));
  EXPECT_THAT(Sizes(), ElementsAre("0<=0<=2", "2<=3<=3"));
  EXPECT_EQ(GroupOf(RealNode(old[0])), part);
  EXPECT_THAT(Increase(1, part), HasSubstr("can only shrink"));
  EXPECT_THAT(Increase(3), HasSubstr("over the maximum"));
  EXPECT_THAT(Delete({RealNode(old[0]), RealNode(old[1])}, part), HasSubstr("under the minimum"));

  EXPECT_EQ(Increase(2), "OK");
  ASSERT_TRUE(Eventually(
      [&] { return Machines().size() == 5 && Instances()[Machines()[4]] == "running"; }));
  EXPECT_EQ(GroupOf(RealNode(Machines()[4])), pool_);
  EXPECT_EQ(Instances().size(), 2);
  EXPECT_EQ(Instances(part).size(), 3);
  EXPECT_THAT(Sizes(), ElementsAre("2<=2<=2", "0<=3<=3"));
  EXPECT_EQ(Delete({RealNode(old[0]), RealNode(old[1])}, part), "OK");
  EXPECT_EQ(Delete({RealNode(old[2])}), "OK") << "under the id that it had when its drain began";
  EXPECT_THAT(Sizes(), ElementsAre("2<=2<=5", "0<=0<=0"));
  EXPECT_TRUE(Eventually([&] { return SimSize() == 2 && Machines().size() == 2; }));
}

TEST_P(Outdated, StayInTheirGroupIfOnlyTheImageHasChangedOrTheSplitIsOff) {
  const auto use_image = [&](const std::string& image) {
    Sim("tenancy", absl::StrCat(R"({"instanceConfigurations":[{"id":")", image,
                                R"(","instanceDetails":{"launchDetails":{
        "shape":"VM.Standard.E4.Flex","shapeConfig":{"ocpus":4,"memoryInGBs":32},"sourceDetails":{"imageId":")",
                                image, R"("}}}}]})"));
    return absl::StrCat(R"("instanceConfigurationId":")", image,
                        R"(","nodeSourceDetails":{"imageId":")", image, R"("})");
  };
  pool_ = AddPool("main", R"("size":2,)" + use_image("old"), GetParam());
  StartProvider({"--nodes=0:9:" + pool_});
  ASSERT_TRUE(Settles(2));
  ChangePool(R"({"fields":{)" + use_image("new") + "}}");
  for (const bool restart : {false, true}) {
    if (restart) RestartProvider(SIGKILL);
    ASSERT_TRUE(Settles(2));
    EXPECT_TRUE(Eventually([&] { return InStatus().size() == 2; }));
    EXPECT_THAT(Groups(), ElementsAre(pool_));
  }
  Halve();
  StartProvider({"--nodes=0:9:" + pool_, "--split-outdated=false"});
  ASSERT_TRUE(Settles(2));
  EXPECT_TRUE(Eventually([&] { return InStatus().size() == 2; }));
  EXPECT_THAT(Groups(), ElementsAre(pool_));
}

TEST_P(Outdated, TheImageIsReadOnceAndARefusalCostsOnlyAccuracy) {
  Sim("tenancy",
      R"({"images":[{"id":"ol9","operatingSystem":"Oracle Linux","operatingSystemVersion":"9"}],
      "instanceConfigurations":[{"id":"c","instanceDetails":{"launchDetails":{
        "shape":"VM.Standard.E4.Flex","sourceDetails":{"imageId":"ol9"}}}}]})");
  const std::string fields =
      R"("size":1,"instanceConfigurationId":"c","nodeSourceDetails":{"imageId":"ol9"})";
  pool_ = AddPool("main", fields, GetParam());
  const std::string twin = AddPool("twin", fields, GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--nodes=0:9:" + twin});
  const auto disk = [&](const std::string& pool) {
    return Must(Template(pool)).nodeinfo().status().capacity().at("ephemeral-storage").string();
  };
  EXPECT_EQ(disk(pool_), "30144Mi");
  EXPECT_EQ(disk(twin), "30144Mi");
  EXPECT_EQ(Requests("GetImage"), 1);

  Sim("faults", R"([{"operation":"GetImage","status":404,"code":"NotAuthorizedOrNotFound"},
                    {"operation":"ListInstances","status":404,"code":"NotAuthorizedOrNotFound"}])");
  RestartProvider(SIGTERM);
  EXPECT_EQ(disk(pool_), "33740664Ki");
  EXPECT_THAT(InStatus(), testing::IsEmpty());
  const Outcome checked = Run({"check", "--nodes=0:9:" + pool_});
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.output, HasSubstr("GetImage is refused"));
}

// The autoscaler crashes if a machine without a Node is in a group that its loop has not listed.
TEST_P(Outdated, AMachineWithoutANodeIsOnlyInAGroupThatWasListed) {
  Start(1);
  const Node unregistered = FakeNode(Machines().at(0), "unregistered");
  EXPECT_THAT(Groups(), ElementsAre(pool_));
  Halve();
  ASSERT_TRUE(Eventually([&] { return GroupOf(RealNode(Machines().at(0))) != pool_; }));
  EXPECT_EQ(GroupOf(unregistered), pool_);
  EXPECT_THAT(Groups(), testing::Contains(pool_ + "-outdated"));
  EXPECT_EQ(GroupOf(unregistered), pool_ + "-outdated");
}

}  // namespace
}  // namespace testing_support
