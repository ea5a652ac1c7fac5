// The history, costs, failing writes, and the commands status, why and policy.
#include <csignal>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class DayTwo : public Stack {
 protected:
  std::vector<base::Json> History(const std::string& event) {
    std::vector<base::Json> entries = Status()["history"].Items();
    std::erase_if(entries,
                  [&](const base::Json& entry) { return entry["event"].String() != event; });
    return entries;
  }
  base::Json AwaitEvent(const std::string& event) {
    EXPECT_TRUE(Eventually([&] { return !History(event).empty(); })) << event;
    return History(event).at(0);
  }
  Outcome StatusCommand(const std::string& filter = "") {
    return Run(
        {"status", filter, absl::StrCat("--metrics-address=:", provider_->AwaitPort(" are at "))});
  }
};
FOR_BOTH_KINDS(DayTwo);

TEST_P(DayTwo, TheHistorySaysWhoRemovedEachNode) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--log-format=json"});
  EXPECT_THAT(StatusCommand().output, HasSubstr("is NOT calling this replica (never)"));
  ASSERT_TRUE(Settles(3));
  const std::vector<std::string> machines = Machines();
  EXPECT_EQ(GroupOf(RealNode(machines[1], "second")), pool_);
  EXPECT_EQ(Delete({RealNode(machines[0], "first")}), "OK");
  const base::Json removed = AwaitEvent("MachineRemoved");
  EXPECT_THAT(removed.StringMap(),
              testing::IsSupersetOf(std::map<std::string, std::string>{{"pool", pool_},
                                                                       {"poolName", "main"},
                                                                       {"node", "first"},
                                                                       {"machine", machines[0]},
                                                                       {"reason", "ScaleDown"}}));
  EXPECT_NE(removed["requestId"].String(), "");
  ASSERT_TRUE(Settles(2));

  ChangePool(R"({"remove":")" + machines[1] + "\"}");
  EXPECT_EQ(AwaitEvent("MachineLost")["node"].String(), "second");
  EXPECT_THAT(AwaitEvent("ResizedOutside")["message"].String(), HasSubstr("from 2 to 1"));
  EXPECT_EQ(History("MachineLost").size(), 1);
  EXPECT_THAT(StatusCommand("FIRST").output,
              AllOf(HasSubstr("is calling this replica"),
                    ContainsRegex("MachineRemoved +main +first "), Not(HasSubstr("second"))));
  EXPECT_THAT(StatusCommand("requestId").output, HasSubstr("Nothing in the history mentions"));
  const Outcome as_json =
      Run({"status", "first", "-o", "json",
           absl::StrCat("--metrics-address=:", provider_->AwaitPort(" are at "))});
  EXPECT_EQ(Must(base::Json::Parse(as_json.output))["history"].Items().size(), 1);

  std::vector<std::string> logged;
  for (const absl::string_view line : absl::StrSplit(provider_->Log(), '\n', absl::SkipEmpty())) {
    const base::Json entry = Must(base::Json::Parse(std::string(line)));
    if (entry["node"].present())
      logged.push_back(entry["event"].String() + " " + entry["node"].String());
  }
  EXPECT_THAT(logged, testing::ElementsAre("MachineRemoved first", "MachineLost second"));
}

TEST_P(DayTwo, ARemovalWhoseReplyWasLostIsStillOurs) {
  Start(2);
  Sim("faults",
      absl::StrCat(R"([{"mode":"lose-reply","operation":")",
                   GetParam() == "nodepool" ? "DeleteNode" : "DetachInstancePoolInstance", "\"}]"));
  EXPECT_EQ(Delete({RealNode(Machines()[0], "first")}), "OK");
  EXPECT_EQ(AwaitEvent("MachineRemoved")["node"].String(), "first");
  ASSERT_TRUE(Settles(1));
  EXPECT_THAT(History("MachineLost"), testing::IsEmpty());
  EXPECT_THAT(provider_->Log(), HasSubstr("[pool main] [Node first]"));
  EXPECT_THAT(Page("/metrics").body, Not(ContainsRegex("write_failing[^\n]* 1\n")));
}

TEST_P(DayTwo, APreemptionIsNamedAsOne) {
  Sim("tenancy", R"({"instanceConfigurations":[{"id":"cheap","instanceDetails":{"launchDetails":{
      "shape":"VM.Standard.E4.Flex","preemptibleInstanceConfig":{}}}}]})");
  pool_ = AddPool(
      "main",
      R"("size":1,"instanceConfigurationId":"cheap","nodeConfigDetails":{"placementConfigs":[
      {"availabilityDomain":"a:AD-1","preemptibleNodeConfig":{}}]})",
      GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--refresh-interval=1s"});
  ASSERT_TRUE(Settles(1));
  const std::string machine = Machines()[0];
  ChangePool(R"({"preempt":")" + machine + "\"}");
  EXPECT_EQ(AwaitEvent("MachinePreempted")["machine"].String(), machine);
}

TEST_P(DayTwo, AFailedLaunchIsRememberedAfterItsSlotHasGone) {
  Start(0);
  ChangePool(R"({"launchBudget":0})");
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Eventually([&] { return !FailedSlots().empty(); }));
  EXPECT_EQ(Delete(FailedSlots()), "OK");
  ASSERT_TRUE(Settles(0));
  const base::Json failure = AwaitEvent("LaunchFailed");
  EXPECT_THAT(failure["message"].String(), HasSubstr("Out of host capacity."));
  EXPECT_NE(failure["requestId"].String(), "");
  EXPECT_EQ(History("Grown").size(), 1);

  const std::string pod =
      scratch_.Write("pod.yaml", "{kind: Pod, metadata: {name: p}, spec: {containers: [{}]}}");
  const Outcome why = Run({"why", "-f", pod, "--nodes=0:0:" + pool_, "--paused"});
  EXPECT_EQ(why.status, 1);
  EXPECT_THAT(why.output, AllOf(ContainsRegex("launch +a launch failed at .*Out of host capacity"),
                                ContainsRegex("pause +the pool is paused"),
                                ContainsRegex("maximum +its size is 0"),
                                ContainsRegex("Not checked: pod affinity.*LimitRanges")));
}

TEST_P(DayTwo, APoolsNameShowsAsItselfButForControlCharacters) {
  // A bell, a line separator and a right-to-left override.
  const std::string name = R"("训练-café\u0007\u2028\u202e")";
  pool_ = AddPool("main", absl::StrCat(R"("size":1,"name":)", name, R"(,"displayName":)", name),
                  GetParam());
  StartProvider({"--nodes=0:9:" + pool_});
  ASSERT_TRUE(Settles(1));
  const std::string shown = "训练-café???????";
  EXPECT_EQ(Status()["pools"].Items().at(0)["name"].String(), shown);
  EXPECT_THAT(Page("/metrics").body, HasSubstr("name=\"" + shown + "\""));
  EXPECT_THAT(provider_->Log(), HasSubstr("[pool " + shown + "]"));
  // The two ideographs take two columns each.
  EXPECT_THAT(Run({"groups", "--nodes=0:9:" + pool_}).output,
              AllOf(HasSubstr("NAME              KIND"), HasSubstr(shown + "  ")));
}

TEST_P(DayTwo, ADeniedResizeShowsUntilOneWorks) {
  Start(1);
  const auto failing = [&] {
    return absl::StrContains(Page("/metrics").body, "change=\"resize\"} 1\n");
  };
  EXPECT_FALSE(failing());
  Sim("faults",
      absl::StrCat(R"([{"status":404,"code":"NotAuthorizedOrNotFound","operation":")",
                   GetParam() == "nodepool" ? "UpdateNodePool" : "UpdateInstancePool", "\"}]"));
  EXPECT_NE(Increase(1), "OK");
  EXPECT_TRUE(failing());
  EXPECT_EQ(AwaitEvent("WriteFailed")["reason"].String(), "NotAuthorizedOrNotFound");
  EXPECT_THAT(Run({"check", "--nodes=0:9:" + pool_}).output,
              AllOf(HasSubstr("grow and shrink was not tried"),
                    ContainsRegex("\n  manage (cluster-node|instance)-pools\n"),
                    Not(ContainsRegex("\n  read [a-z-]*work-requests"))));
  Sim("faults", "[]");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_FALSE(failing());
}

TEST_P(DayTwo, EachMachineCostsWhatItsOwnShapeDoes) {
  Start(1);
  Sim("tenancy", R"({"instanceConfigurations":[{"id":"big","instanceDetails":{"launchDetails":{
      "shape":"VM.Standard.E4.Flex","shapeConfig":{"ocpus":32,"memoryInGBs":448}}}}]})");
  ChangePool(
      R"({"fields":{"instanceConfigurationId":"big","nodeShapeConfig":{"ocpus":32,"memoryInGBs":448}}})");
  const auto pool = [&] { return Status()["pools"].Items().at(0); };
  ASSERT_TRUE(Eventually([&] { return !pool()["outdatedMachines"].Items().empty(); }));
  EXPECT_DOUBLE_EQ(pool()["hourlyCost"].Number().value_or(0), 0.148);
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Settles(2));
  RestartProvider(SIGKILL);
  ASSERT_TRUE(Settles(2));
  EXPECT_THAT(Page("/metrics").body, ContainsRegex("pool_hourly_cost[^\n]* 1.6(2|19999)"));

  const std::string other =
      AddPool("zulu", R"("size":2,"name":"Alpha","displayName":"Alpha")", GetParam());
  EXPECT_THAT(Run({"groups", "--nodes=0:9:" + pool_ + ",0:9:" + other}).output,
              AllOf(ContainsRegex("\nAlpha [^\n]* 0.148 +0.296 +220.22 +US-ASHBURN-AD-1 "
                                  "+on-demand +- +-\nmain [^\n]* 1.472 +1.620 "),
                    HasSubstr("Total: 1.916 an hour, 1425.50 a month\n")));
}

TEST_P(DayTwo, PolicyAddsWhatThePoolUsesAndWorksWithoutPermission) {
  Sim("tenancy", R"({"instanceConfigurations":[{"id":"keyed","instanceDetails":{"launchDetails":{
      "shape":"VM.Standard.E4.Flex","sourceDetails":{"kmsKeyId":"KEY"},"definedTags":{"Ops":{"a":"b"}}}}}]})");
  const std::string nodes = "--nodes=0:1:" + AddPool("main", R"("instanceConfigurationId":"keyed",
      "nodeConfigDetails":{"kmsKeyId":"KEY","definedTags":{"Ops":{"a":"b"}}})",
                                                     GetParam());
  EXPECT_THAT(
      Run({"policy", nodes, "--for=instance-principal"}).output,
      AllOf(HasSubstr("\nAllow dynamic-group oci-autoscaler to use subnets in compartment "
                      "id ocid1.compartment.oc1..sim\n"),
            HasSubstr("name = 'ops'"), ContainsRegex("\nAllow service [^\n]* to use key"),
            Not(HasSubstr("use compute-capacity-re")), Not(HasSubstr("compute-capacity-reports"))));
  Sim("faults", R"([{"status":404,"code":"NotAuthorizedOrNotFound"}])");
  for (const char* profile : {"--oci-profile=DEFAULT", "--oci-profile=NONE"}) {
    const Outcome outcome = Run({"policy", nodes, profile, "--check-capacity"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(
        outcome.output,
        AllOf(HasSubstr(
                  "\nAllow group oci-autoscaler to manage compute-capacity-reports in tenancy\n"),
              HasSubstr("# Not every pool could be read"),
              ContainsRegex("#   Allow service [^\n]* to use key")));
  }
}

TEST_P(DayTwo, PolicyCoversTheCompartmentOfTheSubnet) {
  Sim("tenancy",
      R"({"subnets":[{"id":"ocid1.subnet.oc1.iad.sim","compartmentId":"ocid1.compartment.oc1..net"}]})");
  const std::string output =
      Run({"policy", "--nodes=0:1:" + AddPool("main", R"("size":0)", GetParam())}).output;
  for (const std::string action :
       {"use subnets", "use vnics", "read virtual-network-family", "inspect compartments"}) {
    for (const char* compartment : {"net", "sim"})
      EXPECT_THAT(output,
                  HasSubstr(action + " in compartment id ocid1.compartment.oc1.." + compartment));
  }
  EXPECT_THAT(output, Not(ContainsRegex("manage [^\n]*net\n")));
}

TEST_P(DayTwo, WhyKnowsThatOkeLetsAPodTolerateTheTaintOfItsCards) {
  Sim("tenancy", R"({"shapes":[{"shape":"VM.GPU.A10.1","ocpus":15,"memoryInGBs":240,"gpus":1}]})");
  const std::string nodes =
      "--nodes=0:1:" +
      AddPool("gpu", R"("nodeShape":"VM.GPU.A10.1","nodeShapeConfig":null)", "nodepool");
  const auto why = [&](const std::string& resource) {
    return Run({"why", nodes, "-f",
                scratch_.Write(
                    "job.yaml",
                    "{kind: Job, spec: {template: {spec: {containers: [{resources: {limits: {" +
                        resource + ": 1}}}]}}}}")})
        .output;
  };
  EXPECT_THAT(why("nvidia.com/gpu"), HasSubstr("can wake gpu"));
  EXPECT_THAT(why("cpu"), HasSubstr("does not tolerate nvidia.com/gpu"));
}

TEST_P(DayTwo, CheckWarnsOfADeclaredFaultDomainAndOfAMaximumThatOkeDoesNotAllow) {
  const std::string nodes = "--nodes=0:3000:" + AddPool("main", R"("size":0)", GetParam());
  const std::string config =
      "--config=" +
      scratch_.Write("config.yaml",
                     "defaults: {labels: {oci.oraclecloud.com/fault-domain: FAULT-DOMAIN-1}}");
  const std::string output = Run({"check", nodes, config}).output;
  EXPECT_THAT(output, HasSubstr("ignoring the label oci.oraclecloud.com/fault-domain"));
  EXPECT_EQ(output.find("OKE allows a node pool 1000") != std::string::npos,
            GetParam() == "nodepool");
}

}  // namespace
}  // namespace testing_support
