// Which nodes are proposed, and what keeps the others. The drain rules are the autoscaler's
// of 1.36.
#include "tests/support/node_edits.h"
#include "tests/unit/replacement_world.h"

#include <array>
#include <cstring>

namespace provider {
namespace {

using testing::HasSubstr;

class Searching : public testing::Test, public ReplacementWorld {
 protected:
  std::string AddOutdated(const std::string& pool, const std::vector<double>& cpus = {}) {
    std::string name = AddNode(pool, cpus);
    hosts.at(name).machine.revision = Revision::Superseded();
    return name;
  }
  static std::string Annotated(const std::string& key, const std::string& value) {
    return absl::StrCat(kOwned, R"("annotations":{"cluster-autoscaler.kubernetes.io/)", key,
                        R"(":")", value, "\"},");
  }
};

TEST_F(Searching, AnOutdatedNodeGetsTheCheapestMemberThatHoldsWhatFitsNowhereElse) {
  pools = {{"old", {.cpus = 16, .price = 1.6, .family = "f", .retired = true}},
           {"small", {.cpus = 2, .price = 0.2, .family = "f"}},
           {"medium", {.cpus = 8, .price = 0.8, .family = "f"}},
           {"foreign", {.cpus = 8, .price = 0.1}}};
  AddNode("old", {3, 3, 1});
  EXPECT_EQ(Proposals(), "old1 outdated: 1 medium");
  daemon_sets = {
      std::make_shared<DaemonSet>(DaemonSet{{.requests = {{"cpu", Quantity::Milli(1500)}}}})};
  EXPECT_EQ(Proposals(), "old1 outdated: 2 medium");
  family_max = 2;
  EXPECT_THAT(Proposals(), HasSubstr("the family f is at its maximum"));
  AddNode("medium", {1});
  EXPECT_EQ(Proposals(), "old1 outdated: removed");
}

TEST_F(Searching, PodsMustFitInWhicheverOrderTheyCome) {
  pools["a"].policy->cheaper = true;
  AddOutdated("a", {3, 1});
  AddNode("a", {0.9});
  AddNode("a", {2.9});
  EXPECT_THAT(Proposals(), testing::StartsWith("a1 outdated: 1 a"))
      << "the small pod may take the large one's room";
}

TEST_F(Searching, WithoutSavingsANodeIsReplacedLikeForLike) {
  pools["a"].policy->cheaper = false;
  AddOutdated("a", {1});
  AddNode("a", {1});
  EXPECT_EQ(Proposals(), "a1 outdated: 1 a");
}

TEST_F(Searching, WhatTheAutoscalerWouldNotDrainIsNamed) {
  pools["a"] = {};
  AddOutdated("a");
  const std::string empty_dir = R"("volumes":[{"name":"tmp","emptyDir":{}}],)";
  const std::string system =
      R"("namespace":"kube-system","ownerReferences":[{"kind":"Job","controller":true}],)";
  const std::string custom =
      R"("namespace":"n","ownerReferences":[{"kind":"Cluster","controller":true}],)";
  for (const auto& [spec, metadata, verdict] : std::vector<std::array<std::string, 3>>{
           {"", Annotated("safe-to-evict", "false"), "safe-to-evict: false"},
           {"", Annotated("safe-to-evict", "on-completion"), "safe-to-evict: on-completion"},
           {"", "", "has no controller"},
           {"", custom, "belongs to a Cluster"},
           {"", system, "new one in kube-system"},
           {empty_dir, kOwned, "the local volume tmp"},
           {R"("volumes":[{"name":"logs","hostPath":{}}],)", kOwned, "the local volume logs"},
           {R"("schedulerName":"volcano",)", kOwned,
            "not known, since it has the scheduler volcano"},
           {R"("resourceClaims":[{}],)", kOwned, "a resource claim"},
           {R"("volumes":[{"persistentVolumeClaim":{"claimName":"data"}}],)", kOwned,
            "the unbound claim data"},
           {R"("nodeSelector":{"kubernetes.io/hostname":"a1"},)", kOwned,
            "fits on no other node, nor on a new one"},
           {empty_dir, Annotated("safe-to-evict", "true"), ": 1 a"},
           {empty_dir, Annotated("safe-to-evict-local-volumes", "other,tmp"), ": 1 a"},
           {R"("volumes":[{"name":"tmp","emptyDir":{"medium":"Memory"}}],)", kOwned, ": 1 a"},
           {empty_dir, R"("ownerReferences":[{"kind":"DaemonSet","controller":true}],)", "removed"},
           {"", R"("annotations":{"kubernetes.io/config.mirror":"x"},)", "removed"},
           {R"("priority":-11,)", "", "removed"}}) {
    pods.clear();
    AddPod("a1", 1, spec, metadata);
    EXPECT_THAT(Proposals(), HasSubstr(verdict)) << spec << metadata;
  }
  pods.clear();
  AddPod("a1", 1, empty_dir, custom);
  AddPod("a1", 1, "", system);
  autoscaler = testing_support::Must(ParseAutoscalerArgs(
      {"--skip-nodes-with-local-storage=false", "--skip-nodes-with-custom-controller-pods=false"}));
  clock.SleepFor(absl::Minutes(61));
  EXPECT_EQ(Proposals(), "a1 outdated: 1 a");
}

TEST_F(Searching, DisruptionBudgetsHoldEvenForAPodThatIsSafeToEvict) {
  pools["a"] = {};
  AddPod(AddOutdated("a"), 1, "", Annotated("safe-to-evict", "true"));
  AddBudget("none", 0);
  EXPECT_THAT(Proposals(), HasSubstr("the disruption budget n/none allows no eviction"));
  AddBudget("second", 5);
  EXPECT_THAT(Proposals(), HasSubstr("two disruption budgets"));
  for (const auto& [seen, allowed] : {std::pair(1, 0), {2, 3}}) {
    EXPECT_EQ(
        Read(
            DisruptionBudget::From,
            absl::StrCat(
                R"({"metadata":{"generation":2},"status":{"disruptionsAllowed":3,"observedGeneration":)",
                seen, "}}"))
            .allowed,
        allowed);
  }
}

TEST_F(Searching, NothingBeginsInAPoolOrOnANodeThatIsInOtherHands) {
  pools["a"] = {};
  Node& node = *hosts.at(AddOutdated("a", {3})).node;
  Node& other = *hosts.at(AddNode("a", {3})).node;
  pools["a"].cycling = true;
  EXPECT_EQ(Proposals(), "a1 outdated: 1 a, waits for OKE to finish with a");
  pools["a"].cycling = false;
  other.cordoned = true;
  Put(other.labels, "oke.oraclecloud.com/node_operation", "reboot");
  EXPECT_THAT(Proposals(), HasSubstr("a1 outdated: 1 a, waits for OKE"));
  Put(node.annotations, kScaleDownDisabled, "true");
  EXPECT_THAT(Proposals(), HasSubstr("scale-down-disabled"));
  node.cordoned = true;
  EXPECT_THAT(Proposals(), HasSubstr("a1 outdated: it is cordoned"));
  pools["a"].limits.paused = true;
  EXPECT_EQ(Proposals(), "a1 outdated: its pool is paused");
}

TEST_F(Searching, TheAutoscalersOwnLimitsHold) {
  pools["a"] = {};
  AddOutdated("a", {3});
  for (const char* flag : {"--max-nodes-total=1", "--cores-total=0:7", "--memory-total=0:100"}) {
    autoscaler = testing_support::Must(ParseAutoscalerArgs({flag}));
    EXPECT_THAT(Proposals(), HasSubstr(std::string(flag, std::strchr(flag, '=')))) << flag;
  }
  autoscaler =
      testing_support::Must(ParseAutoscalerArgs({"--max-nodes-total", "2", "--cores-total=0:8"}));
  EXPECT_EQ(Proposals(), "a1 outdated: 1 a");
  pools["other"].policy.reset();
  autoscaler = {};
  Grow("other");
  EXPECT_THAT(Proposals(), HasSubstr("a quiet spell"));
}

TEST_F(Searching, AFullPoolPassesItsMaximumOnlyForAWhile) {
  pools["a"] = {.cpus = 8, .limits = {0, 1}};
  AddOutdated("a", {3, 3});
  EXPECT_EQ(Proposals(), "a1 outdated: 1 a");
  pools["a"].cpus = 4;
  EXPECT_THAT(Proposals(), HasSubstr("would stay above its maximum"));
}

TEST_F(Searching, APoolOfSeveralZonesBuysUntilOneMustLandWhereTheVolumeIs) {
  pools["a"].zones = {"1", "2", "3"};
  AddPod(AddOutdated("a"), 3, R"("volumes":[{"persistentVolumeClaim":{"claimName":"data"}}],)");
  for (int node = 0; node < 2; ++node) AddNode("a", {4});
  claims = {std::make_shared<PersistentVolumeClaim>(PersistentVolumeClaim{"n/data", "disk"})};
  volumes = {std::make_shared<PersistentVolume>(Read(
      PersistentVolume::From,
      R"({"metadata":{"name":"disk","labels":{"failure-domain.beta.kubernetes.io/zone":"1"}}})"))};
  EXPECT_EQ(Proposals(), "a1 outdated: 3 a");
  for (int node = 0; node < 3; ++node) AddNode("a", {4});
  hosts.erase("a4");
  EXPECT_EQ(Proposals(), "a1 outdated: 1 a");
}

TEST_F(Searching, NoDeadNodeIsReplacedWhenOverAFifthAre) {
  pools["a"] = {};
  for (int node = 0; node < 9; ++node) AddNode("a", {4});
  Kill("a1");
  clock.SleepFor(absl::Minutes(4));
  EXPECT_EQ(Proposals(), "");
  Kill("a2");
  clock.SleepFor(absl::Minutes(1));
  EXPECT_THAT(Proposals(), HasSubstr("a1 unhealthy: over a fifth"));
  AddNode("a", {4});
  EXPECT_EQ(Proposals(), "a1 unhealthy: 1 a");
  AddPod("a1", 0.1, R"("tolerations":[{"operator":"Exists"}],)");
  EXPECT_THAT(Proposals(), HasSubstr("tolerates a dead node for ever"));
}

TEST_F(Searching, AnOldNodeGoesOnlyIfAnAgeIsSet) {
  pools["a"] = {};
  AddNode("a", {3});
  EXPECT_EQ(Proposals(), "");
  pools["a"].policy->older_than = absl::Hours(24);
  EXPECT_EQ(Proposals(), "a1 old: 1 a");
}

TEST_F(Searching, SavingsRemoveShrinkAndMerge) {
  pools["a"] = {};
  for (int node = 0; node < 3; ++node) AddNode("a", {2.1});
  EXPECT_EQ(Proposals(), "");
  pools["double"] = {.cpus = 8, .price = 0.8};
  EXPECT_EQ(Proposals(), "a1+a2+a3 cheaper: 1 double");
  pools["a"].limits.min = 1;
  EXPECT_EQ(Proposals(), "");
  pools["less"] = {.cpus = 3, .price = 0.3};
  EXPECT_EQ(Proposals(), "a1 cheaper: 1 less\na2 cheaper: 1 less");
  AddNode("a", {1});
  EXPECT_THAT(Proposals(), testing::StartsWith("a4 cheaper: removed"));
}

TEST_F(Searching, NoFullNodeIsMovedOntoAnEmptyOneThatTheAutoscalerWillRemove) {
  pools["a"] = {};
  AddNode("a", {3});
  AddNode("a");
  EXPECT_EQ(Proposals(), "");
}

TEST_F(Searching, ACheaperNodeMustBeWorthItAndSuitThePods) {
  pools["dear"] = {};
  AddNode("dear", {3});
  const std::map<std::string, std::function<void(Pool&)>> flaws = {
      {"not a tenth cheaper", [](Pool& pool) { pool.price = 0.365; }},
      {"too small", [](Pool& pool) { pool.cpus = 2; }},
      {"Arm", [](Pool& pool) { pool.labels[kArchitectureLabel] = "arm64"; }},
      {"tainted", [](Pool& pool) { pool.taints[{"preemptible", "NoSchedule"}] = ""; }},
      {"less wanted", [](Pool& pool) { pool.priority = -1; }},
      {"full", [](Pool& pool) { pool.limits.max = 0; }},
      {"not asked for", [](Pool& pool) { pool.policy.reset(); }}};
  for (const auto& [name, spoil] : flaws) {
    spoil(pools["cheap"] = {.price = 0.2});
    EXPECT_EQ(Proposals(), "") << name;
  }
  pools["cheap"] = {
      .price = 0.2,
      .shortage = Shortage{clock.Now(), nullptr, {"OutOfHostCapacity", "Out of host capacity"}}};
  clock.SleepFor(absl::Minutes(29));
  EXPECT_EQ(Proposals(), "");
  clock.SleepFor(absl::Minutes(1));
  EXPECT_EQ(Proposals(), "dear1 cheaper: 1 cheap");
  AddBudget("web", 0);
  EXPECT_THAT(Proposals(), HasSubstr("dear1 cheaper: the disruption budget"));
}

TEST_F(Searching, MovingBackOnlySwapsANodeForOneThatItsEntryNames) {
  const ReplacePolicy policy{.outdated = false, .move_back = {0}, .only_moves_back = true};
  pools = {{"dear", {.policy = policy}},
           {"cheap", {.price = 0.365, .policy = policy}},
           {"cheapest", {.price = 0.1}}};
  AddOutdated("dear", {1});
  AddNode("dear", {1});
  EXPECT_EQ(Proposals(), "");
  pools["cheap"].price = 0.36;
  EXPECT_EQ(Proposals(), "dear1 cheaper: 1 cheap\ndear2 cheaper: 1 cheap");
}

TEST(PodReaderTest, ReplicasShareTheirRules) {
  PodReader reader;
  const auto read = [&](int cpus) {
    return ReplacementWorld::Read(reader,
                                  absl::StrCat(R"({"spec":{"overhead":{"cpu":")", cpus, R"("}}})"));
  };
  const Pod kept = read(1);
  for (int cpus = 3; cpus < 300; ++cpus) read(cpus);
  EXPECT_EQ(read(1).rules.get(), kept.rules.get());
}

TEST(InternerTest, DropsOnlyTheValuesThatNobodyUses) {
  base::Interner<std::shared_ptr<int>> interner;
  const auto kept = interner.Intern(std::make_shared<int>());
  const std::weak_ptr<int> gone = *interner.Intern(std::make_shared<int>());
  EXPECT_FALSE(gone.expired());
  for (int more = 0; more < 300; ++more) interner.Intern(std::make_shared<int>());
  EXPECT_TRUE(gone.expired());
  EXPECT_EQ(interner.Intern(*kept).get(), kept.get());
}

TEST_F(Searching, ASavingMustBeGreaterForANodeWithMoreThanItsShareOfThePods) {
  pools = {{"dear", {.family = "f"}}, {"cheap", {.price = 0.32, .family = "f"}}};
  AddNode("dear", std::vector<double>(39, 0.1));
  for (int more = 0; more < 3; ++more) AddNode("dear", {4});
  EXPECT_THAT(Proposals(), testing::AllOf(HasSubstr("dear2 cheaper: 1 cheap"),
                                          testing::Not(HasSubstr("dear1"))));
}

}  // namespace
}  // namespace provider
