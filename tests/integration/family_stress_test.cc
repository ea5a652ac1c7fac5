// What a family has accepted survives changes to its base, its pools and its settings.
#include <csignal>
#include <future>

#include "tests/integration/family_stack.h"

namespace testing_support {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class FamilyStress : public FamilyStack {
 protected:
  void ChangeBase() {
    Sim("pools/" + base_, R"({"fields":{"nodeMetadata":{"user_data":"bmV3"}}})");
  }
  void MakeBusy(const std::string& operation) {
    Sim("faults", R"([{"status":409,"code":"IncorrectState","operation":")" + operation + "\"}]");
  }
  std::string Grow(int size, const std::string& member = kFirst) {
    EXPECT_EQ(Increase(size, member), "OK");
    return AwaitSize(size, member);
  }
  Node NodeIn(const std::string& pool, size_t index = 0) {
    const std::string machine = Machines(pool).at(index);
    Node node = RealNode(machine, machine);
    (*node.mutable_labels())["oci-autoscaler/family"] = "f";
    (*node.mutable_annotations())["oci.oraclecloud.com/node-pool-id"] = pool;
    return node;
  }
};

TEST_F(FamilyStress, TheFirstAnswerHasTheMembersBesideANamedPool) {
  StartProvider({Config("max: 9", "nodes: ['0:1:" + base_ + "']"), "--list-interval=1h"});
  EXPECT_THAT(Groups(), UnorderedElementsAre(kFirst, base_));
}

TEST_F(FamilyStress, ANewPoolIsNotGoneForOneMissedReadAndAnOlderListing) {
  Sim("settings", R"({"bootTime":"3s"})");
  StartProvider({Config(), "--list-interval=1h"});
  ASSERT_EQ(Increase(2), "OK");
  ASSERT_TRUE(Eventually([&] { return !PoolsOf().empty() && SimSize(PoolsOf()[0]) == 2; }));
  Sim("faults",
      R"([{"status":404,"code":"NotAuthorizedOrNotFound","count":1,"operation":"GetNodePool","resource":")" +
          PoolsOf()[0] + "\"}]");
  const int reads = Requests("GetNodePool");
  ASSERT_TRUE(Eventually([&] {
    EXPECT_EQ(Target(), 2);
    return Requests("GetNodePool") > reads + 1;
  }));
  AwaitSize(2);
}

TEST_F(FamilyStress, ARetiredPoolTakesOverTheDeletionThatItsMemberOwed) {
  StartWith(Config());
  const std::string pool = Grow(2);
  const std::string stays = Machines(pool).at(1);
  MakeBusy("DeleteNode");
  ASSERT_EQ(Delete({NodeIn(pool)}), "OK");
  ChangeBase();
  ASSERT_TRUE(Eventually([&] { return IsOffered(pool); }));
  EXPECT_EQ(Target(pool), 1);
  Sim("faults", "[]");
  EXPECT_TRUE(Eventually([&] { return Machines(pool) == std::vector{stays}; }, absl::Minutes(3)));
}

// The autoscaler waits only for the groups that it is offered, so it asks again in its next loop.
TEST_F(FamilyStress, AGrowthInDoubtEndsWithItsPrunedPoolAndFreesItsRoom) {
  const std::string config = Config("max: 2, domains: [1]");
  StartProvider({config, "--list-interval=500ms", "--read-lag=1m"});
  const std::string pool = Grow(1);
  ASSERT_EQ(Delete({NodeIn(pool)}), "OK");
  AwaitSize(0);
  Sim("faults", R"([{"status":500,"code":"InternalError","operation":"UpdateNodePool"}])");
  ASSERT_EQ(Increase(2), "OK");
  ChangeBase();
  ASSERT_TRUE(Eventually([&] { return IsOffered(pool); }));
  EXPECT_EQ(Target(pool), 2);
  Sim("faults", "[]");
  ASSERT_TRUE(
      Eventually([&] { return Run({"prune", "--yes", config}).status == 0 && PoolsOf().empty(); }));
  ASSERT_TRUE(Eventually([&] { return !IsOffered(pool); }));
  EXPECT_EQ(FirstRoomOf(kFirst), 2);
  EXPECT_NE(Grow(2), pool);
}

TEST_F(FamilyStress, AMemberThatStartsWithADeletedPoolGetsANewOne) {
  StartWith(Config());
  const std::string pool = Grow(1);
  ASSERT_EQ(Delete({NodeIn(pool)}), "OK");
  AwaitSize(0);
  // It is too old to be unreadable for being new, and only the listing still shows it.
  Sim("settings", R"({"clockSkew":"3m"})");
  Sim("faults", R"([{"status":404,"code":"NotAuthorizedOrNotFound","resource":")" + pool + "\"}]");
  RestartProvider(SIGKILL);
  ASSERT_TRUE(Eventually([&] { return Plain("Refresh") == "OK"; }));
  Sim("settings", R"({"listLag":"1h"})");
  ASSERT_TRUE(Eventually([&] { return Increase(1) == "OK"; }));
  EXPECT_TRUE(Eventually([&] { return PoolsOf().size() == 2; }));
}

class UnlistedPool : public FamilyStress {
 protected:
  void GrowToTheMaximum() {
    Sim("settings", R"({"listLag":"1h"})");
    StartProvider({Config("max: 2"), "--list-interval=500ms", "--read-lag=4s"});
    ASSERT_EQ(Increase(2), "OK");
    ASSERT_TRUE(Eventually([&] { return !PoolsOf().empty() && SimSize(PoolsOf()[0]) == 2; }));
  }
  void AwaitTen(const std::string& operation) {
    const int before = Requests(operation);
    ASSERT_TRUE(Eventually([&] { return Requests(operation) >= before + 10; }));
  }
  void MissTwoReads() {
    Sim("faults",
        R"([{"status":404,"code":"NotAuthorizedOrNotFound","count":2,"operation":"GetNodePool","resource":")" +
            PoolsOf()[0] + "\"}]");
    AwaitTen("ListNodePools");
  }
  void ExpectCountedAfterTheBaseChanges() {
    ChangeBase();
    ASSERT_TRUE(Eventually([&] { return IsOffered(PoolsOf()[0]) && IsOffered(kFirst); }));
    EXPECT_THAT(Increase(1), HasSubstr("maximum of 2"));
  }
};

TEST_F(UnlistedPool, IsCounted) {
  GrowToTheMaximum();
  ExpectCountedAfterTheBaseChanges();
}

TEST_F(UnlistedPool, IsCountedAfterTheReadLag) {
  GrowToTheMaximum();
  AwaitTen("ListNodePools");
  ExpectCountedAfterTheBaseChanges();
}

TEST_F(UnlistedPool, IsCountedAfterMissedReads) {
  GrowToTheMaximum();
  AwaitTen("ListNodePools");
  MissTwoReads();
  ExpectCountedAfterTheBaseChanges();
}

TEST_F(UnlistedPool, IsCountedAfterMissedReadsOnceRetired) {
  GrowToTheMaximum();
  AwaitTen("ListNodePools");
  ExpectCountedAfterTheBaseChanges();
  MissTwoReads();
  EXPECT_TRUE(IsOffered(PoolsOf()[0]));
  EXPECT_THAT(Increase(1), HasSubstr("maximum of 2"));
}

TEST_F(UnlistedPool, FreesItsRoomOnceOciNoLongerKnowsIt) {
  GrowToTheMaximum();
  AwaitTen("ListNodePools");
  ExpectCountedAfterTheBaseChanges();
  Sim("faults",
      R"([{"status":404,"code":"NotAuthorizedOrNotFound","resource":")" + PoolsOf()[0] + "\"}]");
  EXPECT_TRUE(Eventually([&] { return FirstRoomOf(kFirst) == 2; }));
}

TEST_F(FamilyStress, AMachineCountsUntilOciHasAcceptedItsRemoval) {
  StartWith(Config("max: 3, domains: [1, 2]"));
  const std::string pool = Grow(3);
  MakeBusy("DeleteNode");
  ASSERT_EQ(Delete({NodeIn(pool, 0), NodeIn(pool, 1), NodeIn(pool, 2)}), "OK");
  EXPECT_EQ(GroupNamed(kSecond).maxsize(), 0);
  EXPECT_THAT(Increase(3, kSecond), HasSubstr("maximum of 3"));
  Sim("faults", "[]");
  EXPECT_TRUE(Eventually([&] { return GroupNamed(kSecond).maxsize() == 3; }));
}

TEST_F(FamilyStress, ALoweredMaximumIsCheckedBeforeEachWrite) {
  StartWith(Config("max: 6, domains: [1, 2]"));
  MakeBusy("UpdateNodePool");
  for (const char* member : {kFirst, kSecond}) ASSERT_EQ(Increase(3, member), "OK");
  Config("max: 3, domains: [1, 2]");
  ASSERT_TRUE(Eventually([&] { return Status()["families"].Items().at(0)["max"].Count() == 3; }));
  Sim("faults", "[]");
  ASSERT_TRUE(
      Eventually([&] { return FailedSlots(kFirst).size() + FailedSlots(kSecond).size() == 3; }));
  EXPECT_TRUE(Eventually(
      [&] { return SimSize(PoolsOf(kFirst).at(0)) + SimSize(PoolsOf(kSecond).at(0)) == 3; }));
}

TEST_F(FamilyStress, MembersStayWhenTheBaseGainsADomainPastTheBound) {
  StartWith(Config("max: 9", "maxFamilyMembers: 1"));
  Sim("pools/" + base_, R"({"fields":{"nodeConfigDetails":{"placementConfigs":[
      {"availabilityDomain":"Uocm:US-ASHBURN-AD-2","subnetId":"s"},{"availabilityDomain":"Uocm:US-ASHBURN-AD-1","subnetId":"s"}]}}})");
  ASSERT_TRUE(Eventually(
      [&] { return provider_->Log().find("gets no new members") != std::string::npos; }));
  EXPECT_TRUE(Eventually([&] { return Groups() == std::vector<std::string>{kFirst}; }));
  Grow(1);
}

TEST_F(FamilyStress, PoolsAreManagedAndOfferNoRoomWhateverIsWrongWithTheBase) {
  StartWith(Config());
  const Node node = NodeIn(Grow(1));
  Sim("pools/" + base_, R"({"state":"DELETED"})");
  ASSERT_TRUE(Eventually([&] { return GroupNamed(kSecond).maxsize() == 0; }));
  RestartProvider(SIGKILL);
  EXPECT_EQ(GroupNamed(kFirst).maxsize(), 1);

  Sim("faults", R"([{"status":404,"code":"NotAuthorizedOrNotFound","resource":")" + base_ + "\"}]");
  RestartProvider(SIGKILL);
  ASSERT_TRUE(Eventually([&] { return Plain("Refresh") == "OK" && GroupOf(node) == kFirst; }));
  EXPECT_EQ(Delete({node}), "OK");
}

TEST_F(FamilyStress, AfterADeniedCreationEveryMemberWithoutAPoolIsUnlikelyToLaunch) {
  StartWith(Config("max: 9, domains: [1, 2, 3]"));
  Grow(1);
  Sim("faults",
      R"([{"operation":"CreateNodePool","status":404,"code":"NotAuthorizedOrNotFound"}])");
  EXPECT_NE(Increase(1, kSecond), "OK");
  const std::vector<base::Json> pools = Status()["pools"].Items();
  EXPECT_FALSE(pools.at(0)["shortage"].present());
  EXPECT_THAT(pools.at(2)["shortage"].Serialize(), HasSubstr("refused to create"));
}

TEST_F(FamilyStress, WhatWasJustBoughtCountsAgainstALimitAfterTheBaseChanges) {
  Sim("tenancy",
      R"({"settings":{"usageLag":"1h"},"limits":[{"name":"standard-e4-core-count","counts":"ocpus","value":24}]})");
  StartWith(Config("max: 20"));
  ASSERT_TRUE(Eventually([&] { return GroupNamed(kFirst).maxsize() == 6; }));
  const std::string pool = Grow(4);
  ChangeBase();
  ASSERT_TRUE(Eventually([&] { return IsOffered(pool) && IsOffered(kFirst); }));
  EXPECT_EQ(FirstRoomOf(kFirst), 2);
}

TEST_F(FamilyStress, APoolIsInOneGroupWhateverBecomesOfItsMemberTag) {
  StartWith(Config());
  const std::string pool = Grow(1);
  for (const std::string value : {R"("f.e4-4x32-ad2")", R"("other")", "null"}) {
    Sim("pools/" + pool, R"({"fields":{"freeformTags":{"oci-autoscaler-member":)" + value + "}}}");
    const int listings = Requests("ListNodePools");
    ASSERT_TRUE(Eventually([&] { return Requests("ListNodePools") > listings + 2; }));
    for (const bool restarted : {false, true}) {
      if (restarted) RestartProvider(SIGKILL);
      EXPECT_THAT(Groups(), UnorderedElementsAre(kFirst, kSecond)) << value;
      EXPECT_EQ(Target(kFirst), 1) << value;
      EXPECT_EQ(Target(kSecond), 0) << value;
    }
  }
  ChangeBase();
  EXPECT_TRUE(Eventually([&] { return GroupOf(NodeIn(pool)) == pool; }));
  EXPECT_EQ(FirstRoomOf(kSecond), 8);
}

TEST_F(FamilyStress, ANodeLeadsToTheFamilysPoolsWhenTheSettingsNoLongerDo) {
  StartWith(Config());
  const std::vector<std::string> pools = {Grow(1), Grow(1, kSecond)};
  const std::string other = AddPool("other", R"("size":0)", "instancepool");
  scratch_.Write("config.yaml", "nodes: ['0:1:" + other + "']");
  RestartProvider(SIGKILL);
  ASSERT_TRUE(
      Eventually([&] { return GroupOf(NodeIn(pools[0])) == pools[0] && IsOffered(pools[1]); }));
  EXPECT_EQ(Delete({NodeIn(pools[0])}, pools[0]), "OK");
  EXPECT_EQ(SimSize(pools[0]), 0);
}

TEST_F(FamilyStress, ABrokenPoolBlocksNoGrowthAfterARestart) {
  StartWith(Config());
  const std::string pool = Grow(1);
  ASSERT_EQ(Delete({NodeIn(pool)}), "OK");
  AwaitSize(0);
  Sim("pools/" + pool, R"({"state":"FAILED"})");
  RestartProvider(SIGKILL);
  EXPECT_NE(Grow(1), pool);
}

TEST_F(FamilyStress, APoolThatRecoversIsItsMembersAgain) {
  StartWith(Config());
  const std::string pool = Grow(1);
  ASSERT_EQ(Delete({NodeIn(pool)}), "OK");
  AwaitSize(0);
  Sim("pools/" + pool, R"({"state":"FAILED"})");
  ASSERT_TRUE(Eventually([&] { return Status()["pools"].Items().at(0)["ocid"].String().empty(); }));
  Sim("pools/" + pool, R"({"state":""})");
  EXPECT_EQ(Grow(3), pool);
}

TEST_F(FamilyStress, NoNodeLeadsToAnotherClustersPool) {
  const std::string tags =
      R"("size":1,"freeformTags":{"oci-autoscaler-member":"g.x"},"clusterId":"ocid1.cluster.oc1.iad.other")";
  const std::string theirs = AddPool("theirs", tags, "nodepool");
  Node stale = NodeIn(theirs);
  stale.set_providerid("ocid1.instance.oc1.iad.gone");
  // Neither one whose machine the pool lacks, nor any where the settings show our own cluster.
  for (const auto& [pool, node] :
       {std::pair(AddPool("own", R"("size":0)", "instancepool"), stale), {base_, NodeIn(theirs)}}) {
    StartProvider({"--nodes=0:1:" + pool, "--list-interval=200ms"});
    ASSERT_EQ(Groups().size(), 1);
    const int reads = Requests("GetNodePool");
    EXPECT_EQ(GroupOf(node), "");
    ASSERT_TRUE(Eventually([&] { return Requests("GetNodePool") > reads; }));
    const int requests = Requests();
    ASSERT_TRUE(Eventually([&] { return Requests() > requests + 3; }));
    EXPECT_EQ(Groups().size(), 1);
  }
}

TEST_F(FamilyStress, ADeletionOnItsWayIsNotAnsweredWithAnErrorWhenTheBaseChanges) {
  StartWith(Config());
  const std::string pool = Grow(2);
  const Node node = NodeIn(pool);
  Sim("faults", R"([{"operation":"DeleteNode","mode":"delay","delay":"3s"}])");
  std::future<std::string> answer = std::async(std::launch::async, [&] { return Delete({node}); });
  ASSERT_TRUE(Eventually([&] { return Target() == 1; }));
  ChangeBase();
  EXPECT_EQ(answer.get(), "OK");
  EXPECT_TRUE(Eventually([&] { return SimSize(pool) == 1 && Target(pool) == 1; }));
}

TEST_F(FamilyStress, AGrowthThatIsOwedComesFromABaseInAnotherCompartment) {
  StartWith(Config());
  MakeBusy("CreateNodePool");
  ASSERT_EQ(Increase(2), "OK");
  base_ = AddPool("elsewhere", R"("compartmentId":"ocid1.compartment.oc1..other",
      "nodeSourceDetails":{"sourceType":"IMAGE","imageId":"ocid1.image.oc1.iad.x86"})",
                  "nodepool");
  Config();
  ASSERT_TRUE(
      Eventually([&] { return provider_->Log().find("no longer managed") != std::string::npos; }));
  Sim("faults", "[]");
  const std::string pool = AwaitSize(2);
  EXPECT_EQ(SimState()["pools"][pool]["made"]["compartmentId"].String(),
            "ocid1.compartment.oc1..other");
}

}  // namespace
}  // namespace testing_support
