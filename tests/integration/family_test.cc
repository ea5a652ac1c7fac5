#include <array>
#include <csignal>
#include <random>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/integration/family_stack.h"

namespace testing_support {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Families : public FamilyStack {};
INSTANTIATE_TEST_SUITE_P(Kinds, Families, testing::Values("nodepool"),
                         [](const auto& kind) { return kind.param; });

TEST_P(Families, AMemberGetsItsPoolWhenItFirstGrowsAndKeepsItsIdAndTemplate) {
  const std::string config =
      Config("max: 9, domains: [AD-1, AD-2, AD-4]",
             "nodeGroupAutoDiscovery: "
             "['compartmentId:ocid1.compartment.oc1..sim,nodepoolTags:scale=yes,max:3']");
  StartWith(config);
  EXPECT_THAT(Groups(), UnorderedElementsAre(kFirst, kSecond, base_));
  const k8s::Node before = Must(Template()).nodeinfo();
  EXPECT_EQ(
      Must(Template(kSecond)).nodeinfo().metadata().labels().at("topology.kubernetes.io/zone"),
      "US-ASHBURN-AD-2");
  EXPECT_THAT(Run({"check", config}).output,
              ContainsRegex("warning +settings +the family f leaves out US-ASHBURN-AD-4"));
  EXPECT_EQ(Requests("CreateNodePool"), 0);

  Sim("settings", R"({"creationTime":"6s"})");
  EXPECT_EQ(Increase(2), "OK");
  EXPECT_EQ(Target(), 2);
  const std::string pool = AwaitSize(2);
  EXPECT_EQ(GroupOf(RealNode(Machines(pool).at(0))), kFirst);
  EXPECT_EQ(Must(Template()).nodeinfo().DebugString(), before.DebugString());
  EXPECT_THAT(Page("/status").body, HasSubstr("PoolCreated"));
  EXPECT_THAT(Run({"groups", config}).output,
              ContainsRegex("\nf +family +- +0 +9 +2 .*\n  f.e4-4x32-ad1 +node-pool .*\n  "
                            "f.e4-4x32-ad2 +no pool yet "));

  RestartProvider(SIGKILL);
  AwaitSize(2);
  EXPECT_THAT(Groups(), UnorderedElementsAre(kFirst, kSecond, base_));
  EXPECT_EQ(Delete({RealNode(Machines(pool).at(1))}), "OK");
  AwaitSize(1);
  EXPECT_EQ(Requests("CreateNodePool"), 1);
  EXPECT_EQ(SimSize(base_), 0);
}

TEST_P(Families, MembersWithoutAPoolCostNoRequests) {
  const auto requests_to_start = [&](const std::string& sizes) {
    const int before = Requests();
    EXPECT_EQ(Run({"groups", Config("max: 9, sizes: [" + sizes + "]")}).status, 0);
    return Requests() - before;
  };
  std::string many;
  for (int ocpus = 1; ocpus <= 20; ++ocpus)
    absl::StrAppend(&many, "{ocpus: ", ocpus, ", memoryInGBs: 32}, ");
  EXPECT_EQ(requests_to_start(many), requests_to_start("{ocpus: 1, memoryInGBs: 32}"));
}

TEST_P(Families, ALostReplyAndARestartInMidCreationMakeNoSecondPool) {
  Sim("settings", R"({"creationTime":"3s","listLag":"8s"})");
  Sim("faults", R"([{"operation":"CreateNodePool","mode":"lose-reply","count":2}])");
  StartWith(Config());
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Eventually([&] { return !PoolsOf().empty(); }));
  RestartProvider(SIGKILL);
  ASSERT_TRUE(Eventually([&] { return Increase(1) == "OK"; }));
  AwaitSize(1);
  EXPECT_GE(Requests("CreateNodePool"), 3);
  EXPECT_EQ(PoolsOf().size(), 1);
}

TEST_P(Families, ARefusedCreationIsAnErrorAndAFailedOneGivesFailedSlots) {
  StartWith(Config());
  Sim("faults",
      R"([{"operation":"CreateNodePool","status":400,"code":"LimitExceeded","message":"Too many node pools.","count":1}])");
  EXPECT_THAT(Increase(1), HasSubstr("Too many node pools."));
  EXPECT_EQ(Target(), 0);

  Sim("settings",
      R"({"creationTime":"2s","creationError":{"code":"InternalError","message":"The subnet is full."}})");
  EXPECT_EQ(Increase(2), "OK");
  ASSERT_TRUE(Eventually([&] { return FailedSlots().size() == 2; }));
  EXPECT_THAT(Instances().begin()->second, HasSubstr("The subnet is full."));
  EXPECT_EQ(Delete(FailedSlots()), "OK");
  EXPECT_EQ(Target(), 0);

  Sim("settings", R"({"creationError":null})");
  const std::string broken = PoolsOf().at(0);
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_NE(AwaitSize(1), broken);
  EXPECT_EQ(PoolsOf().size(), 1) << "failures must not pile up pools";
}

TEST_P(Families, SlotsThatOciMayStillFillCountTowardsTheMaximum) {
  Sim("tenancy", R"({"shortages":[{"shape":"VM.Standard.E4.Flex"}]})");
  StartWith(Config("max: 2, domains: [1, 2]"));
  EXPECT_EQ(Increase(2), "OK");
  ASSERT_TRUE(Eventually([&] { return FailedSlots().size() == 2; }));
  Sim("faults", R"([{"operation":"UpdateNodePool","status":409,"code":"IncorrectState"}])");
  EXPECT_EQ(Delete(FailedSlots()), "OK");
  EXPECT_EQ(GroupNamed(kSecond).maxsize(), 0);
  Sim("faults", "[]");
  EXPECT_TRUE(Eventually([&] { return GroupNamed(kSecond).maxsize() == 2; }));
}

TEST_P(Families, TheMaximumBindsAllMembersAlsoWhenTheyGrowAtOnce) {
  Sim("settings", R"({"latency":"100ms"})");
  StartWith(Config("max: 5, domains: [1, 2, 3]", "pools: [{name: f.e4-4x32-ad3, paused: true}]"));
  std::array<std::string, 2> answers;
  {
    const std::jthread first([&] { answers[0] = Increase(3, kFirst); });
    const std::jthread second([&] { answers[1] = Increase(3, kSecond); });
  }
  EXPECT_THAT(answers, UnorderedElementsAre("OK", HasSubstr("would pass its maximum of 5")));
  EXPECT_THAT((std::array{GroupNamed(kFirst).maxsize(), GroupNamed(kSecond).maxsize()}),
              UnorderedElementsAre(5, 2));
  EXPECT_THAT(Increase(1, "f.e4-4x32-ad3"), HasSubstr("paused"));
}

TEST_P(Families, HeadroomAppliesToAMemberWithoutAPool) {
  Sim("tenancy",
      R"({"limits":[{"name":"standard-e4-core-count","counts":"ocpus","value":8,"domains":{"Uocm:US-ASHBURN-AD-2":0}}]})");
  StartWith(Config("max: 9, domains: [1, 2]", "checkLimits: true"));
  EXPECT_TRUE(Eventually(
      [&] { return GroupNamed(kFirst).maxsize() == 2 && GroupNamed(kSecond).maxsize() == 0; }));
}

TEST_P(Families, AfterTheBaseChangesNoNodeComesFromTheOldCopy) {
  const std::string config = Config("max: 3");
  StartProvider({config, "--list-interval=3s"});
  ASSERT_TRUE(Eventually([&] { return Increase(2) == "OK"; }));
  const std::string old = AwaitSize(2);
  const std::vector<std::string> machines = Machines(old);

  Sim("pools/" + base_, R"({"fields":{"nodeMetadata":{"user_data":"bmV3"}}})");
  ASSERT_TRUE(Eventually([&] { return Increase(1) == "OK"; }));
  ASSERT_TRUE(Eventually([&] { return IsOffered(old) && IsOffered(kFirst) && Target() == 1; }));
  EXPECT_EQ(Machines(old), machines);
  EXPECT_EQ(GroupOf(RealNode(machines[0])), old);
  EXPECT_EQ(GroupNamed(old).maxsize(), 2);
  EXPECT_NE(Increase(1, old), "OK");
  EXPECT_THAT(Increase(1), HasSubstr("maximum of 3"));
  const std::string fresh = AwaitSize(1);
  EXPECT_EQ(SimState()["pools"][fresh]["made"]["nodeMetadata"]["user_data"].String(), "bmV3");

  EXPECT_THAT(Run({"prune", "--yes", "--all", config}).output, HasSubstr("no such pool"));
  EXPECT_EQ(Delete({RealNode(machines[0]), RealNode(machines[1])}, old), "OK");
  ASSERT_TRUE(Eventually([&] { return !IsOffered(old); }));
  EXPECT_TRUE(
      Eventually([&] { return absl::StrContains(Run({"prune", config}).output, "would delete"); }));
  EXPECT_THAT(PoolsOf(), ElementsAre(old, fresh));
  EXPECT_THAT(Run({"prune", "--yes", config}).output, AllOf(HasSubstr("deleted"), HasSubstr(old)));
  EXPECT_THAT(PoolsOf(), ElementsAre(fresh));
}

TEST_P(Families, NeitherAChangeThatNoNodeWouldShowNorABaseThatIsMissingRetiresAPool) {
  const std::string other = AddPool("other", R"("size":0)", "nodepool");
  const auto change_base = [&](const std::string& fields) {
    Sim("pools/" + base_, R"({"fields":)" + fields + "}");
  };
  change_base(R"({"nodeConfigDetails":{"nsgIds":["a","b"]}})");
  StartWith(Config("max: 9", "nodes: ['0:1:" + other + "']"));
  EXPECT_EQ(Increase(1), "OK");
  const std::string pool = AwaitSize(1);
  change_base(
      R"({"nodeConfigDetails":{"nsgIds":["b","a"]},"nodePoolCyclingDetails":{"maximumSurge":"2"},"nodeSourceDetails":{"newField":1}})");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_EQ(AwaitSize(2), pool);
  RestartProvider(SIGKILL);
  EXPECT_THAT(Groups(), UnorderedElementsAre(kFirst, other));
  EXPECT_EQ(Target(), 2);

  Sim("faults", R"([{"status":404,"code":"NotAuthorizedOrNotFound","resource":")" + base_ + "\"}]");
  RestartProvider(SIGKILL);
  EXPECT_THAT(Groups(), UnorderedElementsAre(kFirst, other));
  EXPECT_EQ(GroupOf(RealNode(Machines(pool).at(0))), kFirst);
  EXPECT_THAT(Increase(1), HasSubstr("NotAuthorizedOrNotFound"));
  Sim("faults", "[]");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_EQ(AwaitSize(3), pool);
  EXPECT_EQ(Requests("CreateNodePool"), 1);
}

TEST_P(Families, AMemberThatARefusedReadLeavesOutKeepsItsPool) {
  const std::string config = Config();
  StartWith(config);
  EXPECT_EQ(Increase(1, kSecond), "OK");
  const std::string pool = AwaitSize(1, kSecond);
  pool_ = kSecond;
  EXPECT_EQ(Delete({RealNode(Machines(pool).at(0))}), "OK");
  AwaitSize(0, kSecond);
  Sim("faults", R"([{"status":404,"code":"NotAuthorizedOrNotFound","operation":"GetSubnet"}])");
  EXPECT_THAT(Run({"prune", "--yes", config}).output, testing::Not(HasSubstr(pool)));
  Sim("faults", "[]");
  EXPECT_THAT(Run({"prune", "--yes", Config("max: 9")}).output, HasSubstr(pool));
  EXPECT_EQ(Requests("DeleteNodePool"), 1);
}

TEST_P(Families, APoolThatAnotherReplicaMadeUnderAnOlderTagIsTakenUp) {
  StartWith(Config());
  for (const char* member : {kFirst, kSecond}) EXPECT_EQ(Increase(1, member), "OK");
  const std::vector<std::string> pools = {AwaitSize(1), AwaitSize(1, kSecond)};
  const auto tag = [&](const std::string& pool, const std::string& member) {
    Sim("pools/" + pool,
        R"({"fields":{"freeformTags":{"oci-autoscaler-copy":"v1:older","oci-autoscaler-member":)" +
            member + "}}}");
  };
  for (const std::string& pool : pools) tag(pool, "null");
  RestartProvider(SIGKILL);
  EXPECT_EQ(Target(), 0);

  tag(pools[0], R"("f.e4-4x32-ad1")");
  EXPECT_TRUE(Eventually([&] { return Target() == 1; }));
  tag(pools[1], R"("f.e4-4x32-ad2")");
  EXPECT_EQ(Increase(1, kSecond), "OK");
  EXPECT_EQ(AwaitSize(2, kSecond), pools[1]);
  EXPECT_EQ(Requests("CreateNodePool"), 2);
}

TEST_P(Families, PruneDeletesNoPoolThatTheSettingsName) {
  const std::string tags =
      R"("freeformTags":{"oci-autoscaler-member":"f.e4-4x32-ad1","oci-autoscaler-copy":"v1:0"})";
  Sim("pools/" + base_, R"({"fields":{)" + tags + "}}");
  const std::string named = AddPool("named", tags, "nodepool");
  const std::string ruled = AddPool("ruled", tags, "nodepool");
  const std::string retired = AddPool("retired", tags, "nodepool");
  const Outcome outcome =
      Run({"prune", "--yes", "--all",
           Config("max: 9", absl::StrCat("nodes: ['0:1:", named, "']\npools: [{ocid: ", ruled,
                                         ", paused: true}]"))});
  EXPECT_THAT(outcome.output, HasSubstr(retired));
  EXPECT_EQ(Requests("DeleteNodePool"), 1);
}

TEST_P(Families, APoolThatIsDeletedIsMadeAgain) {
  const std::string config = Config();
  StartWith(config);
  EXPECT_EQ(Increase(1), "OK");
  const std::string first = AwaitSize(1);
  EXPECT_EQ(Delete({RealNode(Machines(first).at(0))}), "OK");
  AwaitSize(0);
  EXPECT_THAT(Run({"prune", "--yes", config}).output, HasSubstr("no such pool"));
  ASSERT_TRUE(Eventually(
      [&] { return Run({"prune", "--yes", "--all", config}).status == 0 && PoolsOf().empty(); }));
  ASSERT_TRUE(Eventually([&] { return Increase(1) == "OK"; }));
  EXPECT_NE(AwaitSize(1), first);
}

TEST_P(Families, TwinsAndPoolsThatLeftTheSettingsKeepTheirMachinesAndCanShrink) {
  StartWith(Config());
  EXPECT_EQ(Increase(2), "OK");
  const std::string own = AwaitSize(2);
  const std::string twin = AddPool(
      "twin",
      R"("size":2,"freeformTags":)" + SimState()["pools"][own]["made"]["freeformTags"].Serialize(),
      "nodepool");
  ASSERT_TRUE(Eventually([&] { return GroupOf(RealNode(Machines(twin).at(0))) == twin; }));
  EXPECT_EQ(GroupOf(RealNode(Machines(own).at(0))), kFirst);

  scratch_.Write("config.yaml", "nodes: ['0:1:" + base_ + "']");
  for (const bool restarted : {false, true}) {
    if (restarted) RestartProvider(SIGKILL);
    for (const std::string& pool : {own, twin}) {
      ASSERT_TRUE(Eventually([&] {
        return Plain("Refresh") == "OK" && GroupOf(RealNode(Machines(pool).at(0))) == pool;
      }));
      EXPECT_EQ(Delete({RealNode(Machines(pool).at(0))}, pool), "OK");
      EXPECT_EQ(SimSize(pool), restarted ? 0 : 1);
    }
  }
}

TEST_P(Families, ABaseThatCannotBeReadIsAnErrorOfItsFamilyAlone) {
  const std::string other = std::exchange(base_, "ocid1.nodepool.oc1.iad.missing");
  const std::string config = Config("max: 1", "nodes: ['0:1:" + other + "']");
  StartWith(config);
  EXPECT_THAT(Groups(), ElementsAre(other));
  EXPECT_THAT(Page("/metrics").body, HasSubstr("family_failing{family=\"f\"} 1"));
  EXPECT_THAT(Run({"check", config}).output, ContainsRegex("error +f +GetNodePool .*missing"));
  EXPECT_EQ(Run({"prune", "--yes", config}).status, 1);
}

TEST_P(Families, WithoutKubernetesNothingIsMovedAndAWarningSaysSo) {
  const std::string config =
      Config("max: 2, capacity: [on-demand, preemptible]", "moveBack: [{family: f}]");
  StartWith(config);
  EXPECT_THAT(Groups(), ElementsAre(kFirst, "f.e4-4x32-ad1-preemptible"));
  EXPECT_THAT(Run({"check", config}).output, HasSubstr("moved back without Kubernetes access"));
  EXPECT_THAT(Run({"plan", config}).output, HasSubstr("give --kubeconfig"));
  // An autoscaler may still be draining a node for the provider's last run.
  pb::NodeGroupAutoscalingOptionsRequest request;
  request.set_id("oci-autoscaler/leaving");
  EXPECT_EQ(Must(Ask<pb::NodeGroupAutoscalingOptionsResponse>("NodeGroupGetOptions", request))
                .nodegroupautoscalingoptions()
                .scaledownutilizationthreshold(),
            2);
  EXPECT_EQ(Increase(1), "OK");
  const std::string machine = Machines(AwaitSize(1)).at(0);
  EXPECT_THAT(Increase(1, "oci-autoscaler/parked"), HasSubstr("can only shrink"));
  EXPECT_THAT(Delete({RealNode("ocid1.instance.oc1.iad.other")}, "oci-autoscaler/leaving"),
              HasSubstr("NOT_FOUND"));
  EXPECT_EQ(Delete({RealNode(machine)}, "oci-autoscaler/leaving"), "OK");
  AwaitSize(0);
}

TEST_P(Families, UnderFaultsAndKillsEachMemberHasOnePoolAndNoMachineDiesUnnamed) {
  Sim("settings", R"({"creationTime":"700ms","listLag":"1s","readLag":"300ms","latency":"5ms"})");
  StartWith(Config("max: 20, domains: [1, 2, 3], capacity: [on-demand, preemptible]"));
  const std::vector<std::string> members = Groups();
  Sim("faults", R"([{"mode":"lose-reply","probability":0.08}, {"status":500,"probability":0.04},
                    {"operation":"CreateNodePool","mode":"lose-reply","probability":0.5}])");
  std::mt19937 random(members.size());
  for (int step = 1; step <= 60; ++step) {
    if (step % 8 == 0) RestartProvider(SIGKILL);
    ASSERT_TRUE(
        Eventually([&] { return Plain("Refresh") == "OK" && Groups().size() == members.size(); }));
    const std::string& member = members[random() % members.size()];
    const std::vector<std::string> pools = PoolsOf(member);
    const bool deletes = !pools.empty() && !Machines(pools[0]).empty() && random() % 2 == 0;
    EXPECT_THAT(deletes ? Delete({RealNode(Machines(pools[0])[0])}, member) : Increase(1, member),
                testing::Not(HasSubstr("DEADLINE_EXCEEDED")));
    absl::SleepFor(absl::Milliseconds(100));
  }
  Sim("faults", "[]");
  for (const std::string& member : members) {
    ASSERT_EQ(PoolsOf(member).size(), 1) << member;
    EXPECT_TRUE(
        Eventually([&] { return Target(member) == SimSize(PoolsOf(member)[0]); }, absl::Minutes(2)))
        << member;
  }
}

TEST_P(Families, TheAcceptanceTrialMakesACopyAndDeletesIt) {
  const Outcome outcome = Run({base_, "--copy-pool"}, "acceptance");
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(outcome.output, HasSubstr("holds:  a retry token leads to the same pool again"));
  EXPECT_EQ(Requests("DeleteNodePool"), 1);
  Sim("settings", R"({"listLag":"1h"})");
  EXPECT_THAT(Run({base_, "--copy-pool"}, "acceptance").output,
              HasSubstr("BROKEN: a listing shows the copy"));
  EXPECT_THAT(PoolsOf("trial.e4-4x32-ad1"), testing::IsEmpty());
}

TEST_F(Families, AnEditPastTheBoundOnMembersIsRefusedAndTheLastGoodSettingsStay) {
  Sim("pools/" + base_, R"({"fields":{"nodeConfigDetails":{"placementConfigs":[
      {"availabilityDomain":"Uocm:US-ASHBURN-AD-1","subnetId":"s"},{"availabilityDomain":"Uocm:US-ASHBURN-AD-2","subnetId":"s"}]}}})");
  StartWith(Config("max: 9", "maxFamilyMembers: 3"));
  ASSERT_TRUE(Eventually([&] { return Groups().size() == 2; }));
  Config("max: 9, sizes: [{ocpus: 1, memoryInGBs: 8}, {ocpus: 2, memoryInGBs: 8}]",
         "maxFamilyMembers: 3");
  ASSERT_TRUE(Eventually([&] { return Status()["configError"].present(); }));
  EXPECT_THAT(Status()["configError"].String(), HasSubstr("4 members, over the bound of 3"));
  EXPECT_THAT(Groups(), ElementsAre(kFirst, kSecond));
  EXPECT_EQ(Increase(1), "OK");
  RestartProvider(SIGKILL);
  EXPECT_THAT(Groups(), testing::IsSupersetOf({"f.e4-1x8-ad1", "f.e4-1x8-ad2", "f.e4-2x8-ad1"}));
}

TEST_F(Families, ARetiredPoolsRefillIsGivenBackAndItsNodesAreAProblem) {
  StartWith(Config());
  ASSERT_EQ(Increase(2), "OK");
  const std::string retired = AwaitSize(2);
  // The metrics show it as soon as the autoscaler does, before its new group has read it.
  Sim("faults", R"([{"operation":"GetNodePool","mode":"delay","delay":"2s","resource":")" +
                    retired + R"("}])");
  Sim("pools/" + base_, R"({"fields":{"nodeMetadata":{"user_data":"bmV3"}}})");
  ASSERT_TRUE(Eventually([&] { return IsOffered(retired); }));
  const std::vector<std::string> machines = Machines(retired);
  for (const std::string& machine : machines)
    EXPECT_EQ(GroupOf(RealNode(machine, machine)), retired);
  EXPECT_THAT(Page("/metrics").body, ContainsRegex("pool_retired_nodes[^\n]* 2\n"));
  Sim("faults", "[]");

  Sim("settings", R"({"bootTime":"60s"})");
  Sim("pools/" + retired, R"({"preempt":")" + machines[0] + R"("})");
  EXPECT_TRUE(Eventually([&] {
    Plain("Refresh");
    if (const std::vector<Node> failed = FailedSlots(retired); !failed.empty())
      Delete(failed, retired);
    return SimSize(retired) == 1;
  }));
  EXPECT_THAT(Machines(retired), ElementsAre(machines[1]));
}

}  // namespace
}  // namespace testing_support
