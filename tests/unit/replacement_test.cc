// The life of a replacement, from loop to loop.
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "provider/cluster/node_patch.h"
#include "tests/support/node_edits.h"
#include "tests/unit/replacement_world.h"

namespace provider {
namespace {

using testing::HasSubstr;
using testing::Not;

// A pool at its minimum and its maximum, whose one node is outdated.
class Replacing : public testing::Test, public ReplacementWorld {
 protected:
  Replacing() {
    pools["a"].limits = {1, 1};
    AddNode("a", {3});
    ++pools["a"].revision;
  }

  void RunUntil(const std::string& news, absl::Duration within = absl::Hours(1)) {
    const absl::Time end = clock.Now() + within;
    for (last_news_ = ""; !absl::StrContains(last_news_, news); last_news_ = News()) {
      ASSERT_LT(clock.Now(), end) << "no news of: " << news;
      Step();
    }
  }
  bool IsMarked(const char* host = "a1") { return hosts.at(host).node->HasTaint(kReplacementMark); }
  ReplacePolicy& policy() { return *pools["a"].policy; }

  std::string last_news_;
};

TEST_F(Replacing, TheNewNodeComesFirstAndTheSavingIsToldOnlyOnceTheOldHasGone) {
  drains = false;
  Pass(absl::Minutes(10));
  EXPECT_EQ(News(), "");
  RunUntil("a1 (outdated) is to give way to 1 new node(s) of a", absl::Seconds(30));
  Pass(absl::Minutes(2));
  EXPECT_EQ(SizeOf("a"), 2);
  EXPECT_TRUE(IsMarked());
  EXPECT_EQ(GroupOf("a1"), "oci-autoscaler/parked");
  EXPECT_EQ(plan->groups.at(GroupId("a")).view->target, 1);
  RunUntil("is offered");
  EXPECT_EQ(GroupOf("a1"), "oci-autoscaler/leaving");
  EXPECT_EQ(GroupOf("a2"), "oci-autoscaler/parked")
      << "or the empty new node might be the one to go";
  for (const Holding holding : kHoldings)
    EXPECT_EQ(plan->groups.at(GroupIdOf(holding)).max.value, 0);
  EXPECT_FALSE(plan->groups.at(GroupId("a")).options.any());
  drains = true;
  Pass(2 * kLoop);
  EXPECT_TRUE(hosts.at("a1").machine.leaving);
  EXPECT_EQ(News(), "");
  RunUntil("has given way");
  EXPECT_FALSE(hosts.contains("a1"));
  EXPECT_EQ(GroupOf("a2"), "a");
  Pass(absl::Hours(2));
  EXPECT_EQ(News(), "");
  EXPECT_EQ(bought, 1);
}

TEST_F(Replacing, TheHoldingGroupsAreListedOnlyWhereNodesAreReplaced) {
  Step();
  EXPECT_EQ(plan->groups.size(), 4);
  pools["a"].policy.reset();
  Step();
  EXPECT_EQ(plan->groups.size(), 1);
}

// Its parameter is whether Nodes may be patched.
class Restarted : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Patches, Restarted, testing::Bool());

TEST_P(Restarted, AtAnyLoopItBuysOnce) {
  for (int loops = 0; loops < 32; ++loops) {
    ReplacementWorld world;
    world.patches = GetParam();
    world.pools["a"] = {.limits = {1, 5},
                        .policy = ReplacePolicy{.settle_for = ReplacementWorld::kLoop}};
    world.AddNode("a", {3});
    ++world.pools["a"].revision;
    world.Pass(loops * ReplacementWorld::kLoop);
    world.Restart();
    world.Pass(absl::Minutes(10));
    EXPECT_EQ(world.bought, 1) << loops;
    EXPECT_THAT(world.hosts, testing::ElementsAre(testing::Key("a2"))) << loops;
  }
}

TEST_F(Replacing, ADrainThatDoesNotHappenIsUndoneAndPausesLongerEachTime) {
  on_removal = [](const std::string& host) { EXPECT_NE(host, "a1"); };
  for (const char* pause : {"1h30m", "3h", "6h"}) {
    drains = false;
    RunUntil("is offered", absl::Hours(4));
    RunUntil("is given up: the autoscaler did not remove the node in time");
    EXPECT_THAT(last_news_, HasSubstr(absl::StrCat("waits ", pause, "\n")));
    drains = true;
    Pass(absl::Minutes(2));
    EXPECT_EQ(SizeOf("a"), 1);
    EXPECT_FALSE(IsMarked());
    EXPECT_EQ(GroupOf("a1"), "a");
  }
  EXPECT_EQ(replacements().totals().undone.at(Cause::kOutdated), 3);
}

TEST_F(Replacing, OtherPoolsKeepTheirNodesOnlyWhileTheAutoscalerHasASecondLook) {
  pools["other"].policy.reset();
  AddNode("other", {4});
  drains = false;
  RunUntil("is offered");
  for (const int least : {0, 1, 1, 0}) {
    Pass(absl::Minutes(3));
    EXPECT_EQ(plan->groups.at(GroupId("other")).min.value, least);
  }
}

TEST_F(Replacing, AFailedLaunchGivesItsSlotBackAndTheOldNodeStays) {
  pools["a"].launches_fail = true;
  RunUntil("is given up: the launch failed: no; the next attempt waits 10m");
  Step();
  EXPECT_EQ(SizeOf("a"), 1);
  RunUntil("waits 20m");
  EXPECT_EQ(evictions, 0);
}

TEST_F(Replacing, IsUndoneWhenItIsNoLongerWanted) {
  const std::map<std::string, std::function<void(Pool&)>> changes = {
      {"the reason no longer holds", [](Pool& pool) { pool.policy->outdated = false; }},
      {"no longer to be replaced", [](Pool& pool) { pool.policy.reset(); }},
      {"has been paused", [](Pool& pool) { pool.limits.paused = true; }},
      {"the window has closed",
       [](Pool& pool) {
         pool.policy->windows = {{.from = absl::Hours(24), .to = absl::ZeroDuration()}};
       }},
      {"outdated too", [](Pool& pool) { ++pool.revision; }}};
  for (const auto& [why, change] : changes) {
    ReplacementWorld world;
    world.pools["a"] = {};
    world.AddNode("a", {3});
    ++world.pools["a"].revision;
    world.Pass(absl::Minutes(12));
    change(world.pools["a"]);
    world.Pass(absl::Minutes(5));
    EXPECT_THAT(world.News(), HasSubstr(why));
    EXPECT_EQ(world.evictions, 0) << why;
    EXPECT_TRUE(world.hosts.at("a1").node->taints.empty()) << why;
  }
}

TEST_F(Replacing, ANodeThatGoesByItselfIsNoSaving) {
  Pass(absl::Minutes(12));
  hosts.erase("a1");
  RunUntil("is given up: a1 has gone by itself");
  Pass(absl::Minutes(10));
  EXPECT_TRUE(replacements().totals().done.empty());
  EXPECT_EQ(SizeOf("a"), 1) << "the new node is needed";
}

TEST_F(Replacing, APodThatArrivesAndForbidsEvictionKeepsTheNodeParked) {
  Pass(absl::Minutes(12));
  const std::string pod = AddPod("a1", 0.1, "", R"("namespace":"n",)");
  Pass(absl::Minutes(5));
  EXPECT_EQ(GroupOf("a1"), "oci-autoscaler/parked");
  EXPECT_THAT(replacements().under_way().at(0).obstacle(), HasSubstr("has no controller"));
  pods.erase(pod);
  RunUntil("has given way", absl::Minutes(2));
}

TEST_F(Replacing, NodesThatShareADisruptionBudgetAreOfferedOneAtATime) {
  pools["b"] = {.cpus = 8, .policy = ReplacePolicy{.budget = {3, false}}};
  pools["a"].policy.reset();
  for (int node = 0; node < 3; ++node) AddNode("b", {7});
  ++pools["b"].revision;
  AddBudget("web", 1);
  drains = false;
  Pass(absl::Minutes(20));
  EXPECT_EQ(bought, 3);
  EXPECT_EQ(plan->groups.at(GroupIdOf(Holding::kLeaving)).view->target, 1);
}

TEST_F(Replacing, ADeadNodeIsNotDrainedAndItsPodsAreNotBoughtForTwice) {
  --pools["a"].revision;
  Kill("a1");
  RunUntil("a1 (unhealthy) is to give way", absl::Minutes(6));
  Pass(2 * kLoop);
  drains = false;
  EXPECT_EQ(bought, 1);
  RunUntil("is offered");
  EXPECT_EQ(GroupOf("a1"), "oci-autoscaler/broken");

  ReplacementWorld world;
  world.pools["a"].policy->unhealthy_for = absl::Minutes(1);
  world.Kill(world.AddNode("a", {3}));
  world.Pass(absl::Minutes(2));
  EXPECT_EQ(world.Grow("a"), 1);
  EXPECT_EQ(world.Grow("a"), 0);
}

TEST_F(Replacing, ADeadNodeThatRecoversStays) {
  --pools["a"].revision;
  policy().unhealthy_for = absl::Minutes(1);
  Kill("a1");
  Pass(absl::Minutes(2));
  hosts.at("a1").node->ready = true;
  RunUntil("the reason no longer holds");
  Pass(absl::Minutes(5));
  EXPECT_THAT(hosts, testing::ElementsAre(testing::Key("a1")));
}

TEST_F(Replacing, ASavingMustLastAndOneThatAPurchaseFollowsPausesTheNext) {
  pools["a"] = {};
  for (int node = 0; node < 3; ++node) AddNode("a", {1});
  AddPod("a1", 1);
  for (int round = 0; round < 5; ++round) {
    Pass(absl::Minutes(9));
    const auto before = pods;
    for (const char* host : {"a2", "a3", "a4"}) AddPod(host, 3);
    Pass(2 * kLoop);
    pods = before;
  }
  EXPECT_EQ(News(), "");
  RunUntil("has given way to the other nodes, which saves 0.400 an hour");
  Grow("a");
  Step();
  EXPECT_THAT(Proposals(), HasSubstr("a pause of 20m after a saving was followed by a purchase"));
}

TEST_F(Replacing, ABlockedNodeIsToldOfOnce) {
  AddBudget("web", 0);
  Pass(absl::Hours(2));
  EXPECT_EQ(
      News(),
      "a1 (outdated) cannot be replaced: the disruption budget n/web allows no eviction now\n");
  EXPECT_EQ(bought, 0);
}

TEST(MarkTest, OfVersionOneIsReadAndAnyOtherIsNot) {
  // As the manual gives it.
  const std::string text =
      R"({"version":1,"began":"2026-03-02T09:14:07Z","reason":"cheaper","old":["ocid1.instance.oc1.iad.a"],)"
      R"("buy":{"general.e4-2x16-ad1":1},"hourlySaving":0.222})";
  const Mark mark = Mark::Parse(text).value();
  EXPECT_EQ(mark.cause, Cause::kCheaper);
  EXPECT_EQ(mark.purchases.at(GroupId("general.e4-2x16-ad1")), 1);
  EXPECT_EQ(mark.old.at(0).str(), "ocid1.instance.oc1.iad.a");
  EXPECT_EQ(Mark::Parse(mark.Format()).value().hourly_saving, 0.222);
  for (const auto& [from, to] :
       {std::pair(":1,", ":2,"), {"cheaper", "other"}, {"2026", "x"}, {"}", ""}})
    EXPECT_FALSE(Mark::Parse(absl::StrReplaceAll(text, {{from, to}}))) << from;
}

TEST(MarkTest, IsPutOnAndTakenOffWithoutTouchingOtherTaints) {
  Node node{.taints = {{"own", "", "NoSchedule", R"({"key":"own"})"}}};
  EXPECT_EQ(ReplacementPatch(node, ""), "");
  EXPECT_THAT(ReplacementPatch(node, "text"),
              testing::AllOf(HasSubstr("own"), HasSubstr("PreferNoSchedule"), HasSubstr("text")));
  node.taints.push_back(
      {kReplacementMark, "", "PreferNoSchedule", R"({"effect":"PreferNoSchedule"})"});
  Put(node.annotations, kReplacementMark, "text");
  EXPECT_EQ(ReplacementPatch(node, "text"), "");
  for (const std::string& patch : {ReplacementPatch(node, ""), MarksRemovalPatch(node)})
    EXPECT_THAT(patch, testing::AllOf(HasSubstr("own"), Not(HasSubstr("PreferNoSchedule")),
                                      HasSubstr(R"(replacement":null)")));
}

TEST_F(Replacing, AnIdleNodeThatThePodsAreToGoToIsKeptAndIfItFillsUpAnotherIsBought) {
  pools["a"].limits = {0, 5};
  const std::string idle = AddNode("a");
  drains = false;
  RunUntil("is to give way to the other nodes");
  RunUntil("is offered");
  EXPECT_EQ(GroupOf(idle), "oci-autoscaler/parked");
  AddPod(idle, 4);
  RunUntil("fits on no other node now; the next attempt waits 10m", absl::Minutes(3));
  EXPECT_EQ(GroupOf(idle), "a");
  RunUntil("is to give way to 1 new node(s)");
}

TEST_F(Replacing, NothingIsBoughtThatAPendingPodWouldTake) {
  AddPod("", 3);
  Pass(absl::Hours(1));
  EXPECT_EQ(bought, 0);
  EXPECT_THAT(Proposals(), HasSubstr("would take the new node, since a is at its maximum"));
}

TEST_F(Replacing, APoolBelowItsMinimumKeepsItsNodesUntilItHasGrown) {
  pools["a"].limits = {2, 2};
  Pass(absl::Hours(1));
  EXPECT_THAT(Proposals(), HasSubstr("its pool is below its minimum of 2"));
  EXPECT_EQ(bought, 0);
  EXPECT_EQ(evictions, 0);
  Grow("a");
  RunUntil("has given way");
  EXPECT_FALSE(hosts.contains("a1") && !hosts.at("a1").machine.leaving);
  EXPECT_EQ(SizeOf("a"), 2);
}

TEST_F(Replacing, AMinimumThatRisesMidwayKeepsTheOldNodeUndrained) {
  boot_time = absl::Minutes(1);
  RunUntil("is to give way");
  pools["a"].limits = {2, 2};
  RunUntil("its pool would fall below its minimum", absl::Hours(1));
  EXPECT_EQ(evictions, 0);
}

TEST_F(Replacing, ALeftoverWaitsForTheLaunchThatTheMinimumRestsOnAndThenGoes) {
  pools["a"].limits = {2, 2};
  const std::string lost = AddNode("a");
  drains = false;
  RunUntil("is given up: the autoscaler did not remove the node in time");
  hosts.erase(lost);
  pools["a"].slots.push_back({"refill"});
  Pass(absl::Minutes(1));
  drains = true;
  Pass(absl::Minutes(1));
  EXPECT_EQ(SizeOf("a"), 3);
  pools["a"].slots.clear();
  Grow("a");
  Pass(absl::Minutes(5));
  EXPECT_EQ(SizeOf("a"), 2);
  EXPECT_EQ(evictions, 0);
}

TEST_F(Replacing, ANodeThatDiesMidwayGoesAsADeadOneAndSavesNothing) {
  boot_time = absl::Minutes(1);
  RunUntil("is to give way");
  Kill("a1");
  RunUntil("has given way", absl::Minutes(8));
  EXPECT_THAT(last_news_, Not(HasSubstr("saves")));
  EXPECT_EQ(bought, 1);
}

TEST_F(Replacing, ADeadNodeIsNotBoughtForIfTheAutoscalerComesFirst) {
  pools["a"].limits.max = 5;
  policy().outdated = false;
  policy().unhealthy_for = absl::Minutes(1);
  Kill("a1");
  RunUntil("is to give way to 1 new");
  EXPECT_EQ(Grow("a"), 0);
  Pass(3 * kLoop);
  EXPECT_THAT(News(), HasSubstr("the autoscaler has bought a node first"));
  EXPECT_EQ(bought, 0);
}

TEST_F(Replacing, NothingIsBoughtAsTheWindowCloses) {
  const absl::Duration now = (clock.WallNow() - absl::UnixEpoch()) % absl::Hours(24);
  policy().windows = {{.from = now, .to = now + absl::Minutes(12)}};
  Pass(absl::Hours(1));
  EXPECT_EQ(bought, 0);
}

TEST_F(Replacing, ASpreadOverHostsDoesNotMultiplyTheNodes) {
  pools["a"].limits.max = 20;
  pods.clear();
  for (int pod = 0; pod < 3; ++pod) {
    AddPod("a1", 0.1,
           R"("topologySpreadConstraints":[{"maxSkew":1,"whenUnsatisfiable":"DoNotSchedule",
        "topologyKey":"kubernetes.io/hostname","labelSelector":{"matchLabels":{"app":"web"}}}],)");
  }
  EXPECT_THAT(Proposals(), HasSubstr("nodeTaintsPolicy: Honor"));
}

TEST_F(Replacing, AZoneThatTakesTooManyNodesToReachIsNamedAsTheCause) {
  pools["a"].zones = {"1", "2", "3"};
  pools["a"].limits = {3, 3};
  AddNode("a");
  AddNode("a");
  pods.clear();
  AddPod("a1", 3, R"("nodeSelector":{"topology.kubernetes.io/zone":"1"},)");
  EXPECT_THAT(Proposals(), HasSubstr("its pods need 3 new nodes, and a cannot grow"));
}

TEST_F(Replacing, ANodeKeepsItsGroupWhileTheAutoscalerDrainsIt) {
  drains = false;
  RunUntil("is to give way");
  ASSERT_EQ(GroupOf("a1"), "oci-autoscaler/parked");
  hosts.at("a1").node->taints.push_back({kDeletionTaint, "", "NoSchedule"});
  Pass(absl::Minutes(10));
  EXPECT_EQ(GroupOf("a1"), "oci-autoscaler/parked");
  std::erase_if(hosts.at("a1").node->taints,
                [](const Node::Taint& taint) { return taint.key == kDeletionTaint; });
  Pass(2 * kLoop);
  EXPECT_EQ(GroupOf("a1"), "oci-autoscaler/leaving");
}

class InheritedDrain : public Replacing {
 protected:
  InheritedDrain() {
    drains = false;
    RunUntil("is offered");
    Taint("1000");
    Restart();
  }

  void Untaint() {
    std::erase_if(hosts.at("a1").node->taints,
                  [](const Node::Taint& taint) { return taint.key == kDeletionTaint; });
  }
  void Taint(const char* value) {
    Untaint();
    hosts.at("a1").node->taints.push_back({kDeletionTaint, value, "NoSchedule"});
  }
  bool Refuses(const char* host, bool readable = true) {
    return planner_->RefusesDeletion(InstanceId(host), readable ? Matched().get() : nullptr);
  }
};

TEST_F(InheritedDrain, IsRefusedOnceAlsoBeforeTheFirstLoop) {
  EXPECT_FALSE(Refuses("a2"));
  EXPECT_TRUE(Refuses("a1"));
  EXPECT_FALSE(Refuses("a1"));
}

TEST_F(InheritedDrain, MayBeAnyUntilTheNodesHaveBeenRead) {
  EXPECT_TRUE(Refuses("a2", false));
  Restart();
  Step();
  EXPECT_FALSE(Refuses("a2", false));
  EXPECT_TRUE(Refuses("a1", false));
}

TEST_F(InheritedDrain, IsNoneThatBeganAfterTheFirstLoop) {
  Step();
  Taint("1010");
  Step();
  EXPECT_FALSE(Refuses("a1"));
}

TEST_F(InheritedDrain, ThatOutlastsTheTimeoutStillEndsItsReplacement) {
  Pass(policy().timeout + absl::Minutes(1));
  EXPECT_TRUE(Refuses("a1"));
  Untaint();
  Pass(absl::Minutes(3));
  drains = true;
  RunUntil("has given way", absl::Minutes(2));
  EXPECT_EQ(bought, 1);
}

TEST_F(Replacing, NoneBeginsForANodeThatTheAutoscalerHasJustBegunToDrain) {
  Pass(absl::Minutes(10) + kLoop);
  ASSERT_EQ(News(), "");
  hosts.at("a1").node->taints.push_back({kDeletionTaint, "", "NoSchedule"});
  Pass(absl::Minutes(1));
  EXPECT_EQ(News(), "");
  EXPECT_EQ(GroupOf("a1"), "a");
}

// The launches of "b" fail if its parameter says so.
class SeveralPurchases : public Replacing, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(Fails, SeveralPurchases, testing::Bool());

TEST_P(SeveralPurchases, AreAllAwaitedAndAllGivenBackAcrossARestart) {
  pools["a"].limits = {0, 9};
  pools["b"].launches_fail = GetParam();
  Pass(absl::Minutes(9));
  amend = [](Proposal& proposal) {
    proposal.purchases = {{GroupId("a"), "a", 1}, {GroupId("b"), "b", 1}};
  };
  RunUntil("is to give way to 2 new node(s) of a, b");
  Pass(3 * kLoop);
  if (!GetParam()) Restart();
  Pass(absl::Minutes(8));
  EXPECT_THAT(News(), HasSubstr(GetParam() ? "the launch failed"
                                           : "has given way to 2 new node(s) of a, b"));
  EXPECT_EQ(bought, 2);
  EXPECT_EQ(SizeOf("a"), 1);
  EXPECT_EQ(SizeOf("b"), GetParam() ? 0 : 1);
  EXPECT_EQ(hosts.contains("a1"), GetParam());
}

TEST_F(Replacing, ANodeWithAFaultyGpuIsDrainedOnceItsSuccessorIsThere) {
  --pools["a"].revision;
  const auto faults_of = [](const std::string& type, const char* status) {
    return Read(Node::From,
                absl::StrCat(
                    R"({"metadata":{"resourceVersion":"1"},"status":{"conditions":[{"type":")",
                    type, R"(","status":")", status, R"("}]}})"))
        .gpu_faults.size();
  };
  for (const char* type : {"GpuXid", "RdmaLink", "oci.oraclecloud.com/MaintenanceFault"})
    EXPECT_EQ(faults_of(type, "True"), 1) << type;
  EXPECT_EQ(faults_of("GpuXid", "Unknown"), 0) << "the check could not run";
  EXPECT_EQ(faults_of("OcaVersion", "True"), 0) << "a new host would fail alike";

  hosts.at("a1").node->gpu_faults["GpuXid"] = clock.WallNow();
  Pass(absl::Minutes(4));
  EXPECT_EQ(bought, 0);
  drains = false;
  RunUntil("a1 (unhealthy-gpu) is to give way to 1 new", absl::Minutes(2));
  RunUntil("is offered");
  EXPECT_EQ(GroupOf("a1"), "oci-autoscaler/leaving");
  drains = true;
  RunUntil("has given way");
  EXPECT_EQ(bought, 1);
}

TEST_F(Replacing, NothingBeginsOnAViewOfThePodsFromBeforeTheLastDrain) {
  pools["a"].limits = {0, 2};
  --pools["a"].revision;
  AddNode("a", {3});
  ++pools["a"].revision;
  RunUntil("has given way");
  EXPECT_THAT(Proposals(), HasSubstr("waits for the pods of the last node"));
  RunUntil("is to give way", 3 * kLoop);
}

TEST_F(Replacing, AnUpgradeIsUndoneIfTheNewNodeHasAFaultThatTheOldOneLacks) {
  drains = false;
  RunUntil("is offered");
  hosts.at("a2").node->gpu_faults["RdmaLink"] = clock.WallNow();
  RunUntil("a new node has the condition RdmaLink", 2 * kLoop);
  EXPECT_EQ(evictions, 0);
}

TEST_F(Replacing, AnUpgradeGoesOnIfTheOldNodeHasTheSameFault) {
  policy().unhealthy_for = absl::InfiniteDuration();
  drains = false;
  RunUntil("is offered");
  for (const char* name : {"a1", "a2"})
    hosts.at(name).node->gpu_faults["RdmaLink"] = clock.WallNow();
  Pass(2 * kLoop);
  drains = true;
  RunUntil("has given way");
  EXPECT_EQ(bought, 1);
}

TEST_F(Replacing, FaultyGpusAreLeftAloneIfManyHaveThemOrOkeHasFoundThem) {
  --pools["a"].revision;
  const absl::Time long_ago = clock.WallNow() - absl::Hours(1);
  hosts.at("a1").node->gpu_faults["oci.oraclecloud.com/GpuHealthMonitoringFaultDetected"] =
      long_ago;
  EXPECT_THAT(Proposals(), HasSubstr("a1 unhealthy-gpu: 1 a"))
      << "OKE repairs no self-managed node";
  pools["a"].ocid = "ocid1.nodepool.oc1.iad.a";
  EXPECT_THAT(Proposals(), HasSubstr("OKE has found the fault itself"));
  hosts.at(AddNode("a")).node->gpu_faults["GpuEcc"] = long_ago;
  EXPECT_THAT(Proposals(), HasSubstr("a2 unhealthy-gpu: over a fifth"));
}

}  // namespace
}  // namespace provider
