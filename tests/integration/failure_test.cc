// The cases of docs/failure-handling.md, through the real binaries. Every test also checks, as it
// ends, that no machine died unnamed.
#include <csignal>
#include <future>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::StartsWith;

class Failure : public Stack {
 protected:
  bool Oke() const { return GetParam() == "nodepool"; }
  const char* Resize() const { return Oke() ? "UpdateNodePool" : "UpdateInstancePool"; }
  const char* Remove() const { return Oke() ? "DeleteNode" : "DetachInstancePoolInstance"; }
  const char* Get() const { return Oke() ? "GetNodePool" : "GetInstancePool"; }

  void Fault(const std::string& operation, const std::string& fields) {
    Sim("faults", absl::StrCat(R"([{"operation":")", operation, "\",", fields, "}]"));
  }
  void Heal() { Sim("faults", "[]"); }
  void BusyRemovals() { Fault(Remove(), R"("status":409,"code":"IncorrectState")"); }

  std::vector<Node> AwaitFailedSlots(size_t count) {
    EXPECT_TRUE(Eventually([&] { return FailedSlots().size() == count; }));
    return FailedSlots();
  }

  // Leaves size 5, with 3 running and 2 failed.
  std::vector<Node> Starve() {
    Start(3);
    ChangePool(R"({"launchBudget":0})");
    EXPECT_EQ(Increase(2), "OK");
    return AwaitFailedSlots(2);
  }

  // Until the provider has read the pool twice more, and so has taken in at least one read.
  void AwaitPolls() {
    const int reads = Requests(Get());
    EXPECT_TRUE(Eventually([&] { return Requests(Get()) >= reads + 2; }));
  }

  // Three machines, in a pool whose machine list is three quarters of the read lag behind.
  void StartWithLateLists() {
    Sim("settings", R"({"listLag":"3s"})");
    pool_ = AddPool("main", R"("size":3)", GetParam());
    StartProvider({"--nodes=0:9:" + pool_, "--read-lag=4s"});
  }

  void StartWithNames(const std::string& names) {
    pool_ = AddPool("main", R"("machineNames":)" + names, GetParam());
    StartProvider({"--nodes=0:9:" + pool_});
  }
};
FOR_BOTH_KINDS(Failure);

TEST_P(Failure, FailedLaunchesAreSlotsThatCanBeDeleted) {
  const std::vector<Node> slots = Starve();
  const std::vector<std::string> machines = Machines();
  const auto listed = Instances();
  AwaitPolls();
  EXPECT_EQ(Instances(), listed);
  EXPECT_EQ(Target(), 5);
  for (const Node& slot : slots) {
    EXPECT_THAT(listed.at(slot.providerid()), AllOf(StartsWith("creating class 1 InternalError"),
                                                    HasSubstr("Out of host capacity.")));
    EXPECT_THAT(slot.providerid(), HasSubstr(pool_));
    EXPECT_EQ(GroupOf(slot), pool_);
  }
  EXPECT_EQ(Delete(slots), "OK");
  EXPECT_EQ(Delete(slots), "OK");
  EXPECT_TRUE(Settles(3));
  EXPECT_EQ(Machines(), machines);
}

TEST_P(Failure, AnotherErrorInAWorkRequestAloneIsClass99) {
  Sim("settings", R"({"listFailedNodes":false})");
  Start(0);
  ChangePool(
      R"({"launchBudget":0,"launchError":{"status":400,"code":"InvalidParameter","message":"No subnet"}})");
  EXPECT_EQ(Increase(2), "OK");
  const std::vector<Node> slots = AwaitFailedSlots(2);
  EXPECT_THAT(Instances()[slots.at(0).providerid()],
              AllOf(StartsWith("creating class 99 InvalidParameter"), HasSubstr("No subnet")));
  EXPECT_EQ(Delete(slots), "OK");
  EXPECT_TRUE(Settles(0));
}

TEST_P(Failure, EverythingElseWorksWithoutWorkRequests) {
  Fault("ListWorkRequests", R"("status":404,"code":"NotAuthorizedOrNotFound")");
  Start(3);
  ChangePool(R"({"launchBudget":1})");
  EXPECT_EQ(Increase(3), "OK");
  AwaitPolls();
  EXPECT_EQ(FailedSlots().size(), Oke() ? 2 : 0);
  EXPECT_EQ(Instances().size(), 6);
  EXPECT_EQ(Decrease(-3), "OK");
  EXPECT_TRUE(Settles(4));
}

TEST_P(Failure, WithoutWorkRequestsANodePoolThatIsUpdatingIsNotResized) {
  Fault("ListWorkRequests", R"("status":404,"code":"NotAuthorizedOrNotFound")");
  Start(1);
  ASSERT_TRUE(Settles(1));
  // Someone else's growth may be queued behind the update.
  if (Oke()) ChangePool(R"({"state":"UPDATING"})");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_EQ(SimSize(), Oke() ? 1 : 2);
  ChangePool(R"({"state":""})");
  EXPECT_TRUE(Settles(2));
}

TEST_P(Failure, IsReportedByAProviderThatStartsLater) {
  const std::vector<Node> old_slots = Starve();
  RestartProvider(SIGKILL);
  EXPECT_EQ(FailedSlots().size(), 2);
  EXPECT_EQ(Delete(old_slots), "OK");
  EXPECT_EQ(Target(), 5) << "the old process's slots no longer exist";
}

TEST_P(Failure, AFinishedFailureIsNotBlamedOnANewScaleUp) {
  EXPECT_EQ(Delete(Starve()), "OK");
  ASSERT_TRUE(Settles(3));
  ChangePool(R"({"launchBudget":null})");
  Sim("settings", R"({"launchTime":"1h"})");
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Eventually([&] { return SimSize() == 4; }));
  AwaitPolls();
  EXPECT_THAT(FailedSlots(), IsEmpty());
  RestartProvider(SIGKILL);
  EXPECT_THAT(FailedSlots(), IsEmpty());
  EXPECT_EQ(Instances().size(), 4);
}

TEST_P(Failure, CapacityThatReturnsJustBeforeTheSlotsAreDeletedKillsNothing) {
  const std::vector<Node> slots = Starve();
  ChangePool(R"({"launchBudget":1})");
  EXPECT_EQ(Delete(slots), "OK");
  EXPECT_TRUE(Eventually([&] { return Delete(FailedSlots()) == "OK" && Target() == 4; }));
  EXPECT_TRUE(Settles(4));
}

TEST_P(Failure, DeletingFailedSlotsKillsNothingWhileTheirTwinsAreListedLate) {
  StartWithLateLists();
  const std::vector<std::string> working = Machines();
  ChangePool(R"({"launchBudget":3})");
  EXPECT_EQ(Increase(5), "OK");
  EXPECT_EQ(Delete(AwaitFailedSlots(5)), "OK");
  EXPECT_EQ(Target(), 3) << "the autoscaler sees the slots go at once";
  EXPECT_TRUE(Settles(6));
  EXPECT_THAT(Machines(), testing::IsSupersetOf(working));
}

TEST_P(Failure, TakingAGrowthBackKillsNothingWhileItsMachinesAreListedLate) {
  StartWithLateLists();
  // Later than the read lag: until then OCI says only that the pool is scaling.
  Sim("settings", R"({"launchTime":"5s"})");
  EXPECT_EQ(Increase(5), "OK");
  EXPECT_EQ(Decrease(-5), "OK");
  EXPECT_EQ(Target(), 3);
  EXPECT_TRUE(Settles(8));
}

TEST_P(Failure, AMachineThatArrivesInAStarvedPoolHoldsTheShrinkForThoseBehindIt) {
  StartWithLateLists();
  ChangePool(R"({"launchBudget":0})");
  EXPECT_EQ(Increase(3), "OK");
  AwaitFailedSlots(3);
  ChangePool(R"({"launchBudget":1})");
  ASSERT_TRUE(Eventually([&] { return Instances().contains(Machines().back()); }));
  ChangePool(R"({"launchBudget":1})");
  EXPECT_EQ(Delete(FailedSlots()), "OK");
  EXPECT_TRUE(Settles(5));
}

TEST_P(Failure, ARetryThatOciShowsHoldsTheShrinkUntilItsMachinesAreListed) {
  StartWithLateLists();
  ChangePool(R"({"launchBudget":0})");
  EXPECT_EQ(Increase(2), "OK");
  const std::vector<Node> slots = AwaitFailedSlots(2);
  // Well past every wait that the failure itself causes.
  Sim("settings", R"({"launchTime":"15s"})");
  ChangePool(R"({"retry":true,"launchBudget":null})");
  EXPECT_EQ(Delete(slots), "OK");
  EXPECT_EQ(Target(), 3);
  EXPECT_TRUE(Settles(5));
  EXPECT_EQ(Requests(Resize()), 1);
}

TEST_P(Failure, IsReportedThoughOcisClockIsALittleBehindOurs) {
  Sim("settings", R"({"clockSkew":"-300ms","launchTime":"0s","listFailedNodes":false})");
  Start(0);
  ChangePool(R"({"launchBudget":0})");
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(Increase(1), "OK");
    ASSERT_TRUE(Eventually([&] { return SimSize() == 1; }));
    // OCI gives up at once, so only the failure's time ties it to the slot.
    ChangePool(R"({"giveUp":true})");
    EXPECT_EQ(Delete(AwaitFailedSlots(1)), "OK");
    ASSERT_TRUE(Settles(0));
  }
}

TEST_P(Failure, AMachineThatAnotherClusterAskedForIsNoStray) {
  const std::string own =
      AddPool("own", R"("size":1,"clusterId":"ocid1.cluster.oc1.iad.own")", GetParam());
  pool_ = AddPool("shared", R"("size":0)", GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--nodes=0:9:" + own});
  ASSERT_TRUE(Settles(0));
  ChangePool(R"({"size":1})");
  ASSERT_TRUE(Settles(1));
  EXPECT_THAT(Delete({FakeNode(Machines()[0], "unregistered")}), HasSubstr("did not ask for"));

  EXPECT_EQ(GroupOf(RealNode(Machines(own)[0])), own);
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Settles(2));
  EXPECT_THAT(Delete({FakeNode(Machines()[1], "unregistered")}),
              HasSubstr(Oke() ? "another cluster's" : "did not ask for"));
  EXPECT_EQ(Requests(Remove()), 0);
}

class OkeFailure : public Stack {};

TEST_F(OkeFailure, ANodeInAPoolThatIsNotManagedShowsWhichClusterThisIs) {
  const std::string own = R"("size":1,"clusterId":"ocid1.cluster.oc1.iad.own")";
  const std::string system = AddPool("system", own, "nodepool");
  const std::string stray = AddPool("stray", own, "nodepool");
  const std::string shared = AddPool("shared", R"("size":0)", "nodepool");
  StartProvider({"--nodes=0:9:" + stray, "--nodes=0:9:" + shared, "--list-interval=200ms"});
  pool_ = shared;
  ASSERT_TRUE(Settles(0));
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Settles(1));

  Node node = RealNode(Machines(system)[0]);
  (*node.mutable_annotations())["oci.oraclecloud.com/node-pool-id"] = system;
  pool_ = stray;
  EXPECT_TRUE(Eventually([&] {
    return GroupOf(node).empty() && Delete({FakeNode(Machines()[0], "unregistered")}) == "OK";
  })) << "a machine from before the start that never joined";
  pool_ = shared;
  EXPECT_THAT(Delete({FakeNode(Machines()[0], "unregistered")}), HasSubstr("another cluster's"));
}

TEST_F(OkeFailure, ANodeWithAnUnknownKindOfProviderIdIsNoEvidence) {
  pool_ = AddPool("shared", R"("size":2)", "nodepool");
  StartProvider({"--nodes=0:9:" + pool_});
  ASSERT_TRUE(Settles(2));
  Node node = RealNode("vsphere://7");
  (*node.mutable_annotations())["oci.oraclecloud.com/instance-id"] = Machines()[0];
  EXPECT_EQ(GroupOf(node), pool_);
  EXPECT_THAT(Delete({FakeNode(Machines()[1], "unregistered")}), HasSubstr("did not ask for"));
}

TEST_P(Failure, TheAutoscalersPlaceholdersProtectNothingAndDeleteNothing) {
  Start(1);
  const Node real = RealNode(Machines()[0], "real");
  EXPECT_EQ(GroupOf(real), pool_);
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Settles(2));
  const std::string name = "template-node-for-" + pool_ + "-123-upcoming-0";
  GroupOf(RealNode("", name));
  EXPECT_THAT(Delete({RealNode(real.providerid(), name)}), StartsWith("NOT_FOUND"));
  EXPECT_EQ(Delete({FakeNode(Machines()[1], "unregistered")}), "OK");
  EXPECT_TRUE(Settles(1));
}

TEST_P(Failure, ANodeWithAnUnknownKindOfProviderIdProtectsTheMachinesThatItMayBeOn) {
  Start(3);
  const std::vector<std::string> machines = Machines();
  EXPECT_EQ(GroupOf(RealNode(machines[0])), pool_);
  EXPECT_EQ(GroupOf(RealNode("aws:///a/i-1", "elsewhere")), "");
  EXPECT_EQ(Delete({FakeNode(machines[1], "unregistered")}), "OK");
  EXPECT_EQ(GroupOf(RealNode("talos://oracle/7", "worker")), "");
  EXPECT_THAT(Delete({FakeNode(machines[2], "unregistered")}),
              HasSubstr("matches no single machine"));
}

TEST_P(Failure, GrowsFromOcisSizeNotFromOurs) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  StartProvider({"--nodes=0:12:" + pool_, "--list-interval=1h"});
  ASSERT_EQ(Target(), 3);
  ChangePool(R"({"size":10})");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Settles(11));
}

TEST_P(Failure, HoldsTheMaximumAgainstOcisSizeNotOurs) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  StartProvider({"--nodes=0:12:" + pool_, "--list-interval=1h"});
  ASSERT_EQ(Target(), 3);
  ChangePool(R"({"size":12})");
  EXPECT_THAT(Increase(1), StartsWith("OUT_OF_RANGE"));
  EXPECT_TRUE(Settles(12));
}

TEST_P(Failure, HoldsTheMinimumAgainstOcisSizeNotOurs) {
  pool_ = AddPool("main", R"("size":5)", GetParam());
  StartProvider({"--nodes=3:9:" + pool_, "--list-interval=1h"});
  ASSERT_EQ(Target(), 5);
  const std::vector<std::string> machines = Machines();
  for (const int n : {0, 1}) ChangePool(absl::StrCat(R"({"remove":")", machines[n], "\"}"));
  EXPECT_THAT(Delete({RealNode(machines[3]), RealNode(machines[4])}),
              StartsWith("FAILED_PRECONDITION"));
  EXPECT_TRUE(Settles(3));
}

TEST_P(Failure, AGrowthFollowsADeletionFromAPoolThatSomeoneGrewUnseen) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--list-interval=1h", "--read-lag=20s"});
  ASSERT_EQ(Target(), 3);
  ChangePool(R"({"size":4})");
  ASSERT_TRUE(Eventually([&] { return SimState()["pools"][pool_]["scaling"].Bool() == false; }));
  EXPECT_EQ(Delete({RealNode(Machines()[0])}), "OK");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Settles(4));
}

TEST_P(Failure, IncreaseDoesNotWaitForMachinesToBoot) {
  Sim("settings", R"({"bootTime":"3m"})");
  Start(0);
  EXPECT_EQ(Increase(2), "OK");
  EXPECT_EQ(SimSize(), 2);
  EXPECT_THAT(Instances(), AllOf(testing::SizeIs(2), testing::Each(Pair(testing::_, "creating"))));
}

TEST_P(Failure, TenParallelDeletesFinishAndAGrowthGoesAhead) {
  Sim("settings", R"({"removalBusyTime":"1s","resizeWhileScaling":false})");
  Start(12);
  const std::vector<std::string> machines = Machines();
  std::vector<std::future<std::string>> calls(10);
  for (size_t i = 0; i < calls.size(); ++i) {
    calls[i] =
        std::async(std::launch::async, [&, i] { return Delete({RealNode(machines[i + 2])}); });
  }
  for (auto& call : calls) EXPECT_EQ(call.get(), "OK");
  EXPECT_EQ(Target(), 2);
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_EQ(Target(), 3);
  ASSERT_TRUE(Eventually([&] { return Machines().back() > machines.back(); }));
  EXPECT_GT(Machines().size(), 4) << "deletions were still owed when the new machine came";
  EXPECT_TRUE(Settles(3));
  EXPECT_EQ(Machines()[0], machines[0]);
}

TEST_P(Failure, OneDeleteOfFiftyNodesFinishes) {
  Sim("settings", R"({"removalBusyTime":"50ms","resizeWhileScaling":false})");
  Start(51);
  const std::vector<std::string> machines = Machines();
  std::vector<Node> nodes(50);
  for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = RealNode(machines[i + 1]);
  EXPECT_EQ(Delete(nodes), "OK");
  EXPECT_EQ(Target(), 1);
  EXPECT_TRUE(Settles(1));
  EXPECT_THAT(Machines(), ElementsAre(machines[0]));
}

TEST_P(Failure, TerminatingMachinesDoNotCountAndASecondDeleteIsHarmless) {
  Sim("settings", R"({"terminateTime":"1h"})");
  Start(4);
  const std::vector<std::string> machines = Machines();
  const Node twice = RealNode(machines[1]);
  EXPECT_EQ(Delete({twice, RealNode(machines[2]), RealNode(machines[3]), twice}), "OK");
  EXPECT_EQ(Delete({twice}), "OK");
  EXPECT_EQ(Target(), 1);
  EXPECT_EQ(Instances()[machines[1]], "deleting");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Eventually([&] { return SimSize() == 2 && Machines().size() == 2; }));
  RestartProvider(SIGKILL);
  EXPECT_EQ(Delete({twice}), "OK");
  EXPECT_EQ(Target(), 2);
  EXPECT_EQ(Requests(Remove()), 3);
}

TEST_P(Failure, AnOwedDeletionDiesWithTheAutoscalerThatAsked) {
  Start(3);
  BusyRemovals();
  for (const char* restart : {"Cleanup", "GPULabel"}) {
    EXPECT_EQ(Delete({RealNode(Machines()[0])}), "OK");
    EXPECT_EQ(Target(), 2);
    EXPECT_EQ(Plain(restart), "OK");
    EXPECT_TRUE(Settles(3));
  }
  Heal();
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Settles(4));
}

TEST_P(Failure, AnOwedDeletionDiesWhenTheAutoscalerFallsSilent) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--autoscaler-timeout=3s"});
  BusyRemovals();
  EXPECT_EQ(Delete({RealNode(Machines()[0])}), "OK");
  ASSERT_TRUE(Eventually([&] { return Status()["pools"].Items()[0]["target"].Count() == 3; }));
  Heal();
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Settles(4));
}

TEST_P(Failure, ADeletionThatTheAutoscalerSawFailIsNotOwed) {
  Start(3);
  const std::vector<std::string> machines = Machines();
  for (const bool stalled : {false, true}) {
    Fault(Remove(), R"("status":409,"code":"IncorrectState","delay":"6s")");
    const int sent = Requests(Remove());
    if (!stalled) hang_up_after_ = absl::Seconds(3);
    auto answer = std::async(std::launch::async, [&] { return Delete({RealNode(machines[0])}); });
    ASSERT_TRUE(Eventually([&] { return Requests(Remove()) > sent; }));
    if (stalled) provider_->Signal(SIGSTOP);
    EXPECT_THAT(answer.get(), StartsWith(stalled ? "DEADLINE_EXCEEDED" : "CANCELLED"));
    provider_->Signal(SIGCONT);
    hang_up_after_.reset();
    Heal();
    EXPECT_TRUE(Settles(3));
    EXPECT_EQ(Machines(), machines);
  }
}

TEST_P(Failure, AnAbandonedDeletionWithdrawsNoOtherCalls) {
  Start(3);
  const std::vector<std::string> machines = Machines();
  BusyRemovals();
  EXPECT_EQ(Delete({RealNode(machines[0])}), "OK");
  Fault("", R"("status":503)");
  hang_up_after_ = absl::Seconds(2);
  EXPECT_THAT(Delete({RealNode(machines[1])}), StartsWith("CANCELLED"));
  hang_up_after_.reset();
  ASSERT_TRUE(Eventually([&] { return Instances()[machines[1]] == "running"; }));
  Heal();
  EXPECT_TRUE(Settles(2));
  EXPECT_THAT(Machines(), ElementsAre(machines[1], machines[2]));
}

TEST_P(Failure, ADefiniteRefusalIsAnErrorAndChangesNothing) {
  Start(3);
  for (const char* fault :
       {R"("status":404,"code":"NotAuthorizedOrNotFound")", R"("status":409,"code":"Conflict")"}) {
    Fault(Remove(), fault);
    EXPECT_THAT(Delete({RealNode(Machines()[0]), RealNode(Machines()[1])}),
                HasSubstr("opc-request-id sim-"));
    EXPECT_EQ(Target(), 3);
  }
  Fault(Resize(), R"("status":400,"code":"LimitExceeded")");
  EXPECT_THAT(Increase(1), HasSubstr("LimitExceeded"));
  EXPECT_EQ(Target(), 3);
  EXPECT_TRUE(Settles(3));
}

TEST_P(Failure, AWriteWhoseReplyIsLostIsAppliedOnce) {
  Start(3);
  for (const char* lag : {"0s", "1s"}) {
    Sim("settings", absl::StrCat(R"({"readLag":")", lag, "\"}"));
    Fault(Resize(), R"("mode":"lose-reply","count":1)");
    EXPECT_EQ(Increase(1), "OK");
    ASSERT_TRUE(Settles(4));
    Fault(Remove(), R"("mode":"lose-reply","count":1)");
    EXPECT_EQ(Delete({RealNode(Machines()[1])}), "OK");
    ASSERT_TRUE(Settles(3));
  }
}

TEST_P(Failure, ASlowWriteIsAnsweredInTimeAndAppliedOnce) {
  Start(3);
  Fault(Resize(), R"("mode":"delay","delay":"6s")");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_EQ(Target(), 4);
  EXPECT_TRUE(Settles(4));
  EXPECT_EQ(Requests(Resize()), 1);
}

TEST_P(Failure, TheTargetNeverFlickersWhileReadsLag) {
  Sim("settings", R"({"readLag":"1500ms","removalRotatesEtag":false})");
  Start(3);
  const auto holds_until_settled = [&](int target) {
    const absl::Time lag_ends = absl::Now() + absl::Seconds(2);
    Eventually(
        [&] { return Target() != target || (absl::Now() > lag_ends && SimSize() == target); });
    return Target() == target && Settles(target);
  };
  EXPECT_EQ(Increase(2), "OK");
  EXPECT_TRUE(holds_until_settled(5));
  EXPECT_EQ(Delete({RealNode(Machines()[4])}), "OK");
  EXPECT_EQ(Increase(2), "OK");
  EXPECT_TRUE(holds_until_settled(6));
}

TEST_P(Failure, TheMinimumBindsOnlyHealthyNodes) {
  Start(3, "2:9");
  const std::vector<std::string> machines = Machines();
  EXPECT_THAT(Delete({RealNode(machines[0]), RealNode(machines[1])}),
              StartsWith("FAILED_PRECONDITION"));
  EXPECT_EQ(Requests(Remove()), 0);
  EXPECT_EQ(GroupOf(RealNode(machines[0])), pool_);
  EXPECT_EQ(Delete({RealNode(machines[1])}), "OK");
  EXPECT_EQ(Delete({FakeNode(machines[2], "unregistered")}), "OK");
  EXPECT_TRUE(Settles(1));
}

TEST_P(Failure, DecreaseTakesOnlyUnfilledSlots) {
  Starve();
  EXPECT_EQ(Decrease(-4), "OK");
  EXPECT_EQ(Target(), 3);
  EXPECT_TRUE(Settles(3));
}

TEST_P(Failure, EachMachineIsListedAsItsNodeSpellsIt) {
  Start(2);
  const std::vector<std::string> machines = Machines();
  EXPECT_THAT(Delete({FakeNode(machines[0], "unregistered")}), HasSubstr("none matches a Node"));
  for (const Node& node :
       {RealNode("oci://" + machines[0]), RealNode(machines[1]),
        FakeNode(machines[0], "unregistered"), FakeNode("oci://" + machines[1], "")}) {
    EXPECT_EQ(GroupOf(node), pool_);
  }
  EXPECT_THAT(Instances(),
              ElementsAre(Pair("oci://" + machines[0], "running"), Pair(machines[1], "running")));
  for (const char* reason : {"unregistered", "create-error"}) {
    EXPECT_THAT(Delete({FakeNode(machines[0], reason)}), HasSubstr("its Node exists"));
  }
  EXPECT_TRUE(Settles(2));
}

TEST_P(Failure, ASelfManagedNodeIsMatchedByAnUnambiguousName) {
  StartWithNames(R"(["Alpha","beta","gamma","twin","twin"])");
  const std::vector<std::string> machines = Machines();
  EXPECT_EQ(GroupOf(RealNode("k3s://alpha")), pool_);
  EXPECT_EQ(GroupOf(RealNode("rke2://beta")), pool_);
  EXPECT_EQ(GroupOf(RealNode("", "gamma")), pool_);
  EXPECT_EQ(GroupOf(RealNode("k3s://twin")), "");
  EXPECT_THAT(Instances(), AllOf(Contains(Pair("k3s://alpha", "running")),
                                 Contains(Pair("rke2://beta", "running")),
                                 Contains(Pair(machines[2], StartsWith("running class 99")))));
  EXPECT_THAT(Delete({RealNode("k3s://twin")}), StartsWith("NOT_FOUND"));
  EXPECT_THAT(Delete({FakeNode(machines[3], "unregistered")}),
              HasSubstr("matches no single machine"));
  EXPECT_EQ(Delete({RealNode("rke2://beta")}), "OK");
  EXPECT_THAT(Machines(), ElementsAre(machines[0], machines[2], machines[3], machines[4]));
}

TEST_P(Failure, ANodeWithAFullDomainNameProtectsTheMachineOfThatHostName) {
  StartWithNames(R"(["alpha","beta"])");
  EXPECT_EQ(GroupOf(RealNode("k3s://beta")), pool_);
  EXPECT_EQ(GroupOf(RealNode("k3s://alpha.subnet.example")), "");
  EXPECT_THAT(Delete({FakeNode(Machines()[0], "unregistered")}),
              HasSubstr("matches no single machine"));
}

TEST_P(Failure, AnUnmatchedNodeProtectsOnlyMachinesThatAreOlderThanIt) {
  StartWithNames(R"(["alpha","beta"])");
  const Node stranger = RealNode("k3s://custom", "custom");
  EXPECT_EQ(GroupOf(RealNode("k3s://beta")), pool_);
  EXPECT_EQ(GroupOf(stranger), "");
  Sim("settings", R"({"launchTime":"2s"})");
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Settles(3));
  EXPECT_EQ(GroupOf(stranger), "");
  EXPECT_EQ(Delete({FakeNode(Machines()[2], "unregistered")}), "OK");
  EXPECT_THAT(Delete({FakeNode(Machines()[0], "unregistered")}),
              HasSubstr(Oke() ? "OK" : "matches no single machine"));
}

TEST_P(Failure, ANodeMarkedWithADeadMachineProtectsItsReplacementOfTheSameName) {
  StartWithNames(R"(["alpha","alpha","beta"])");
  const std::vector<std::string> machines = Machines();
  Node node = RealNode("k3s://alpha", "alpha");
  (*node.mutable_annotations())["oci.oraclecloud.com/instance-id"] = machines[0];
  EXPECT_EQ(GroupOf(node), pool_);
  ChangePool(absl::StrCat(R"({"launchBudget":0,"preempt":")", machines[0], "\"}"));
  ASSERT_TRUE(Eventually([&] { return !Instances().contains("k3s://alpha"); }));

  EXPECT_EQ(GroupOf(node), pool_);
  EXPECT_THAT(Instances(), Contains(Pair("k3s://alpha", "running")));
  EXPECT_THAT(Delete({FakeNode(machines[1], "unregistered")}), HasSubstr("its Node exists"));
  EXPECT_THAT(Machines(), ElementsAre(machines[1], machines[2]));
}

TEST_P(Failure, ANameCannotTakeAMachineFromTheNodeThatHasItsOcid) {
  StartWithNames(R"(["alpha"])");
  EXPECT_EQ(GroupOf(RealNode(Machines()[0])), pool_);
  EXPECT_EQ(GroupOf(RealNode("k3s://alpha")), "");
  EXPECT_THAT(Delete({RealNode("k3s://alpha")}), StartsWith("NOT_FOUND"));
  EXPECT_TRUE(Settles(1));
}

TEST_P(Failure, ABrokenPoolDoesNotStopTheOthersAndIsRetried) {
  pool_ = AddPool("main", R"("size":1)", GetParam());
  const std::string late = absl::StrCat("ocid1.", GetParam(), ".oc1.iad.late");
  StartProvider({"--nodes=0:9:" + pool_, "--nodes=0:9:" + late});
  EXPECT_THAT(Groups(), ElementsAre(pool_));
  EXPECT_EQ(Increase(1), "OK");
  AddPool("late", R"("size":2)", GetParam());
  ASSERT_TRUE(Eventually([&] { return Groups().size() == 2; }));

  Fault("", R"("status":404,"code":"NotAuthorizedOrNotFound","resource":")" + late + "\"");
  EXPECT_THAT(Increase(1, late), HasSubstr("NotAuthorizedOrNotFound"));
  EXPECT_EQ(Target(late), 2);
  EXPECT_EQ(Increase(1), "OK");
  Heal();
  Sim("pools/" + late, Oke() ? R"({"state":"DELETED"})" : R"({"state":"TERMINATED"})");
  EXPECT_TRUE(Eventually([&] { return Groups().size() == 1; }));
  EXPECT_EQ(Target(late), 0);
  EXPECT_TRUE(Settles(3));
}

TEST_P(Failure, APoolThatHangsAtTheStartDoesNotHoldUpTheOthers) {
  pool_ = AddPool("main", R"("size":1)", GetParam());
  const std::string hanging = AddPool("hanging", R"("size":1)", GetParam());
  Fault("", R"("mode":"delay","delay":"1h","resource":")" + hanging + "\"");
  StartProvider({"--nodes=0:9:" + pool_, "--nodes=0:9:" + hanging});
  ASSERT_TRUE(Eventually([&] { return Plain("Refresh") == "OK"; }));
  EXPECT_THAT(Groups(), ElementsAre(pool_));
  EXPECT_THAT(provider_->Log(), testing::Not(HasSubstr("cannot be read")))
      << "its read still hangs";
}

TEST_P(Failure, TwentySixPoolsThatHangDoNotHoldUpAnother) {
  // Its id sorts last, and so does its turn.
  pool_ = AddPool("main", R"("size":1)", GetParam());
  std::vector<std::string> flags = {"--nodes=0:9:" + pool_};
  for (int i = 0; i < 26; ++i)
    flags.push_back("--nodes=0:9:" +
                    AddPool(absl::StrCat("hanging", i), R"("size":1)", GetParam()));
  Fault("", R"("mode":"delay","delay":"1h","resource":"hanging")");
  StartProvider(flags);
  ASSERT_TRUE(Eventually([&] { return Plain("Refresh") == "OK"; }));
  EXPECT_THAT(Groups(), ElementsAre(pool_));
  ChangePool(R"({"size":2})");
  EXPECT_TRUE(Settles(2));
  EXPECT_THAT(provider_->Log(), testing::Not(HasSubstr("cannot be read")))
      << "their first reads still hang";
}

TEST_P(Failure, PoolsWhoseWritesHangDoNotHoldUpAnothersWrite) {
  pool_ = AddPool("main", R"("size":0)", GetParam());
  std::vector<std::string> flags = {"--nodes=0:9:" + pool_};
  std::vector<std::string> hanging(24);
  for (size_t i = 0; i < hanging.size(); ++i) {
    hanging[i] = AddPool(absl::StrCat("hanging", i), R"("size":0)", GetParam());
    flags.push_back("--nodes=0:9:" + hanging[i]);
  }
  StartProvider(flags);
  ASSERT_TRUE(
      Eventually([&] { return Plain("Refresh") == "OK" && Groups().size() == flags.size(); }));
  Fault(Resize(), R"("mode":"delay","delay":"1h","resource":"hanging")");
  {
    std::vector<std::jthread> calls;
    calls.reserve(hanging.size());
    for (const std::string& pool : hanging) calls.emplace_back([&] { Increase(1, pool); });
  }
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_EQ(SimSize(), 1) << "it was applied, not merely owed";
}

TEST_P(Failure, ReadsAnswerThroughAnOutageAndRecoveryNeedsNoRestart) {
  Start(2);
  const auto listed = Instances();
  for (const char* fault : {R"("status":429)", R"("status":500)", R"("status":504,"delay":"8s")"}) {
    Fault("", fault);
    const int requests = Requests();
    ASSERT_TRUE(Eventually([&] { return Requests() > requests; }));
    EXPECT_EQ(Plain("Refresh"), "OK");
    EXPECT_EQ(Instances(), listed);
    EXPECT_EQ(Text(Template()), "OK");
  }
  Heal();
  ChangePool(R"({"size":3})");
  EXPECT_TRUE(Settles(3));
}

TEST_P(Failure, UntilOciHasAnsweredReadsAreUnavailableNotEmpty) {
  Fault("", R"("status":503)");
  pool_ = AddPool("main", R"("size":1)", GetParam());
  StartProvider({"--nodes=0:9:" + pool_});
  EXPECT_THAT(Plain("NodeGroups"), StartsWith("UNAVAILABLE"));
  EXPECT_EQ(Plain("GPULabel"), "OK");
  EXPECT_EQ(Plain("GetAvailableGPUTypes"), "OK");
  EXPECT_EQ(Health(), "NOT_SERVING");
  Heal();
  EXPECT_TRUE(Eventually([&] { return Plain("NodeGroups") == "OK"; }));
  EXPECT_EQ(Health(), "SERVING");
}

TEST_P(Failure, AStarvedPoolThatRefusesWritesLetsTheAutoscalerMoveOn) {
  Sim("settings", R"({"resizeWhileScaling":false})");
  EXPECT_EQ(Delete(Starve()), "OK");
  EXPECT_EQ(Target(), 3);
  EXPECT_EQ(Instances().size(), 3);
  EXPECT_THAT(Delete({RealNode(Machines()[0])}), StartsWith("UNAVAILABLE"));
  EXPECT_EQ(Target(), 3);
  ChangePool(R"({"launchBudget":1})");
  Sim("settings", R"({"resizeWhileScaling":true})");
  EXPECT_TRUE(Settles(4));
}

TEST_P(Failure, ASurgeDoesNotBecomeTheTarget) {
  Start(3);
  ChangePool(R"({"surge":2})");
  ASSERT_TRUE(Eventually([&] { return Instances().size() == 5; }));
  EXPECT_EQ(Decrease(-1), "OK");
  EXPECT_EQ(Target(), 3);
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_EQ(Delete({RealNode(Machines()[2])}), "OK");
  EXPECT_EQ(Target(), 3);
  ChangePool(R"({"surge":0})");
  EXPECT_TRUE(Settles(3));
}

TEST_P(Failure, AStoppedMachineKeepsItsPlaceAndAPreemptedOneLeavesASlot) {
  Start(3);
  const std::vector<std::string> machines = Machines();
  ChangePool(absl::StrCat(R"({"launchBudget":0,"stop":")", machines[0], R"(","preempt":")",
                          machines[1], "\"}"));
  AwaitFailedSlots(1);
  EXPECT_EQ(Target(), 3);
  EXPECT_EQ(Decrease(-3), "OK");
  EXPECT_TRUE(Settles(2));
  EXPECT_THAT(Machines(), ElementsAre(machines[0], machines[2]));
}

TEST_P(Failure, LooksBeforeGrowingAndGrowsAnywayIfItCannot) {
  pool_ = AddPool("main", R"("size":0)", GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--check-capacity"});
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Settles(1));
  ChangePool(R"({"launchBudget":0})");
  EXPECT_THAT(Increase(1), StartsWith("RESOURCE_EXHAUSTED"));
  EXPECT_EQ(SimSize(), 1);
  Fault("CreateComputeCapacityReport", R"("mode":"delay","delay":"10s")");
  EXPECT_EQ(Increase(1), "OK");
  ASSERT_TRUE(Eventually([&] { return SimSize() == 2; }));
  Fault("CreateComputeCapacityReport", R"("status":404)");
  EXPECT_EQ(Increase(1), "OK");
  EXPECT_TRUE(Eventually([&] { return SimSize() == 3; }));
}

TEST_P(Failure, SigtermFinishesWhatIsOwedAndSigkillLosesOnlyThat) {
  pool_ = AddPool("main", R"("size":3)", GetParam());
  StartProvider({"--nodes=0:9:" + pool_, "--shutdown-grace=50s"});
  BusyRemovals();
  EXPECT_EQ(Delete({RealNode(Machines()[0])}), "OK");
  RestartProvider(SIGKILL);
  EXPECT_TRUE(Settles(3));

  EXPECT_EQ(Delete({RealNode(Machines()[0])}), "OK");
  provider_->Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return absl::StrContains(provider_->Log(), "stopping"); }));
  Heal();
  RestartProvider(0);
  EXPECT_TRUE(Settles(2));
}

}  // namespace
}  // namespace testing_support
