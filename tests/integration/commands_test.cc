// check, groups and template.
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Commands : public Stack {
 protected:
  void TearDown() override {
    for (const auto& [operation, count] : SimState()["requests"].Members()) {
      EXPECT_THAT(operation, ContainsRegex("^(Get|List)"));
    }
    Stack::TearDown();
  }

  std::string Nodes(const std::string& name, const std::string& fields = R"("size":2)") {
    pool_ = AddPool(name, fields, GetParam());
    return "--nodes=1:5:" + pool_;
  }

  void Forbid(const std::string& operation) {
    Sim("faults",
        R"([{"operation":")" + operation + R"(","status":404,"code":"NotAuthorizedOrNotFound"}])");
  }
};
FOR_BOTH_KINDS(Commands);

TEST_P(Commands, CheckPassesAHealthyPoolAndNamesEachMissingStatement) {
  AddAmpleLimits();
  const bool oke = GetParam() == "nodepool";
  const std::string nodes = Nodes("main");
  Outcome outcome = Run({"check", nodes});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output,
              AllOf(ContainsRegex("ok +credentials"), ContainsRegex("ok +clock"),
                    ContainsRegex("ok +main .*size 2"), testing::Not(HasSubstr("warning"))));
  EXPECT_THAT(outcome.output, HasSubstr("learns no templates"));
  EXPECT_EQ(Run({"check", nodes, "--address=0.0.0.0:8086"}).status, 1)
      << "serving would refuse that";
  const std::string pools = oke ? "read cluster-node-pools" : "read instance-pools";
  const std::vector<std::tuple<std::string, std::string, int>> cases = {
      {oke ? "GetNodePool" : "GetInstancePool", pools, 1},
      {oke ? "ListNodePools" : "ListInstancePools", pools, 0},
      {"ListShapes", "read instance-family", 1},
      {"ListWorkRequests", oke ? "read cluster-work-requests" : "read work-requests", 0}};
  for (const auto& [operation, statement, status] : cases) {
    Forbid(operation);
    outcome = Run({"check", nodes});
    EXPECT_EQ(outcome.status, status) << outcome.output;
    EXPECT_THAT(outcome.output,
                HasSubstr("Allow group <group> to " + statement + " in compartment"));
  }
}

TEST_P(Commands, CheckReportsTheClockAndTheCredentials) {
  const std::string nodes = Nodes("main");
  Sim("settings", R"({"clockSkew":"7m"})");
  Outcome outcome = Run({"check", nodes});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, ContainsRegex("error +clock +4(19|20) s"));

  outcome = Run({"check", nodes, "--oci-profile=NONE", "-o", "json"});
  EXPECT_EQ(outcome.status, 1);
  const base::Json report = Must(base::Json::Parse(outcome.output));
  EXPECT_EQ(report["ok"].Bool(), false);
  EXPECT_THAT(report["findings"].Items().at(0)["message"].String(), HasSubstr("NONE"));
}

TEST_P(Commands, CheckFindsWhatIsWrongWithAPool) {
  Sim("tenancy",
      R"({"shapes":[{"shape":"VM.GPU.A10.2","ocpus":30,"memoryInGBs":480,"gpus":2},{"shape":"BM.New.8","ocpus":8,"memoryInGBs":64}],
      "instanceConfigurations":[{"id":"a10","instanceDetails":{"launchDetails":{"shape":"VM.GPU.A10.2"}}},
                                {"id":"new","instanceDetails":{"launchDetails":{"shape":"BM.New.8"}}}]})");
  const std::string domains =
      R"([{"availabilityDomain":"U:AD-1"},{"availabilityDomain":"U:AD-2"}])";
  const std::vector<std::string> flags = {
      "check",
      Nodes("gpu", R"("size":1,"nodeShape":"VM.GPU.A10.2","instanceConfigurationId":"a10")"),
      Nodes("new", R"("size":1,"nodeShape":"BM.New.8","instanceConfigurationId":"new")"),
      Nodes("wide", R"("size":1,"placementConfigurations":)" + domains +
                        R"(,"nodeConfigDetails":{"placementConfigs":)" + domains + "}"),
      Nodes("tag", R"("size":1,"freeformTags":{"cluster-autoscaler/node-template/taint/a":"x"})")};
  Outcome outcome = Run(flags);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, AllOf(ContainsRegex("warning +gpu .*oci-autoscaler/accelerator=A10"),
                                    ContainsRegex("warning +new .*price"),
                                    ContainsRegex("warning +wide .*2 availability domains"),
                                    ContainsRegex("warning +tag +ignoring the tag")));
  outcome = Run(
      {"check",
       Nodes(
           "trap",
           R"("freeformTags":{"cluster-autoscaler/node-template/label/a":"oci-autoscaler/accelerator=x"})")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, ContainsRegex("error +trap +its nodes carry the GPU label"));
}

TEST_P(Commands, GroupsListsEachPoolAndWhatIsWrong) {
  AddAmpleLimits();
  const std::vector<std::string> flags = {"groups", Nodes("main"),
                                          "--nodes=0:1:ocid1.nodepool.oc1.iad.none"};
  EXPECT_THAT(Run(flags).output,
              AllOf(ContainsRegex("main +[a-z]+-pool +VM.Standard.E4.Flex +1 +5 +2 +- +0.148 "
                                  "+0.296 +220.22 +US-ASHBURN-AD-1 +on-demand +98 +the service "
                                  "limit standard-e4-core-count in US-ASHBURN-AD-1\n"),
                    ContainsRegex("iad.none +node-pool .*NotAuthorizedOrNotFound")));
  const base::Json group =
      Must(base::Json::Parse(Run({"groups", "-o", "json", flags[1]}).output))["groups"].Items().at(
          0);
  EXPECT_EQ(group["id"].String(), pool_);
  EXPECT_EQ(group["hourlyPrice"].Number(), 0.148);

  Forbid("ListInstancePools");
  const Outcome outcome = Run({"groups",
                               "--node-group-auto-discovery=compartmentId:ocid1.compartment.oc1..c,"
                               "instancepoolTags:a=b,max:1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("discovery failed"));
}

TEST_P(Commands, TemplatePrintsTheNodeThatIsServedAndWhy) {
  const std::string nodes =
      Nodes("main", R"("freeformTags":{"cluster-autoscaler/node-template/label/a":"on=true"})");
  StartProvider({nodes});
  const base::Json node = Must(base::Json::Parse(Run({"template", pool_, "-o", "json"}).output));
  const k8s::Node served = Must(Template()).nodeinfo();
  EXPECT_THAT(node["metadata"]["labels"].StringMap(),
              testing::UnorderedElementsAreArray(std::map<std::string, std::string>(
                  served.metadata().labels().begin(), served.metadata().labels().end())));
  EXPECT_EQ(node["status"]["allocatable"]["memory"].String(),
            served.status().allocatable().at("memory").string());
  EXPECT_THAT(Run({"template", "main", nodes}).output,
              AllOf(HasSubstr("kind: \"Node\"\n"), HasSubstr("    cpu: \"8\"\n"),
                    HasSubstr("    \"on\": \"true\"\n")));

  const std::string config =
      "--config=" + scratch_.Write("c.yaml", "defaults: {taints: ['a=b:NoSchedule']}");
  EXPECT_THAT(
      Run({"template", "main", "--explain", nodes, config}).output,
      AllOf(ContainsRegex("capacity +cpu +8 +the vCPUs of 4 OCPUs"),
            ContainsRegex("allocatable +memory .*100Mi for eviction"),
            ContainsRegex("label +on +true +the tag cluster-autoscaler/node-template/label/a"),
            ContainsRegex("taint +a:NoSchedule +b +defaults in the YAML file")));
  const Outcome outcome = Run({"template", "mian", nodes});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("there are: main"));
}

}  // namespace
}  // namespace testing_support
