// What a family with requirements lists and buys for the pending pods.
#include "absl/strings/substitute.h"
#include "provider/fleet/offering_book.h"
#include "provider/model/pod_reader.h"
#include "provider/replacement/search/search.h"
#include "provider/sizing/batching.h"
#include "provider/sizing/growths.h"
#include "provider/sizing/menu_maker.h"
#include "provider/sizing/packing.h"
#include "provider/sizing/short_list.h"
#include "tests/support/fake_clock.h"
#include "tests/support/node_edits.h"
#include "tests/unit/family_fixture.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing_support::Must;

TEST(Packing, FillsLargeNodesAndGivesTheRestASmallOne) {
  const std::vector<BinSize> sizes = {{{2, 8, 110}, 1.2}, {{4, 8, 110}, 2.2}, {{16, 32, 110}, 8.2}};
  EXPECT_THAT(Pack(std::vector<Bulk>(3, {1, 1, 1}), sizes), ElementsAre(Bins{1, 1}));
  EXPECT_THAT(Pack(std::vector<Bulk>(34, {1, 1, 1}), sizes), ElementsAre(Bins{2, 2}, Bins{0, 1}));
  EXPECT_THAT(Pack(std::vector<Bulk>(4, {9, 1, 1}), sizes), ElementsAre(Bins{2, 4}))
      << "pods are not cut";
  EXPECT_THAT(Pack(std::vector<Bulk>(220, {0, 0, 1}), sizes), ElementsAre(Bins{0, 2}));
  EXPECT_THAT(Pack({{17, 1, 1}}, sizes), IsEmpty());
}

class Sizing : public Family {
 protected:
  static constexpr char kTolerant[] = R"("tolerations":[{"operator":"Exists"}],)";

  Sizing() {
    for (auto& [domain, shapes] : facts_.shapes)
      shapes.push_back({.name = "VM.Standard.E5.Flex", .flexible = true});
    ChangeBase(R"("user_data": "b2xk")", "");
    ChangeBase(R"("cniType": "OCI_VCN_IP_NATIVE", "maxPodsPerNode": 93)", "");
    ChangeBase(R"("cluster-autoscaler/node-template/taint/a": "a=b:NoSchedule")", R"("x": "y")");
    ChangeBase(R"(, "capacityReservationId": "r")", "");
    Declare("requirements: {}, capacity: [preemptible, on-demand]");
  }

  void Declare(const std::string& entry) {
    family_ = Plan(entry);
    config_.settings.in_cluster = true;
    book_.SetMenu(MenuOf(family_, config_, {}));
  }
  void AddPods(int count, double cpus, double gib, const std::string& spec = "",
               const std::string& node = "") {
    for (int one = 0; one < count; ++one) {
      const std::string json = absl::Substitute(
          R"({"metadata":{"name":"p$0","namespace":"n","labels":{"app":"$1"},"ownerReferences":[{"kind":"ReplicaSet","controller":true}]},
          "spec":{$3 "nodeName":"$4","containers":[{"resources":{"requests":{"cpu":"$1","memory":"$2Gi"}}}]},
          "status":{"conditions":[{"type":"PodScheduled","reason":"Unschedulable","message":"$5"}]}})",
          pods_.size(), cpus, gib, spec, node, message_);
      pods_.push_back(std::make_shared<const Pod>(Must(base::ReadJson(json, std::ref(reader_)))));
    }
  }
  // With so many machines on their way.
  GroupView& AddMember(const std::string& id, int coming = 0) {
    const auto member = family_.MakeMember("general." + id);
    const auto view = std::make_shared<GroupView>(
        GroupView{.id = GroupId(member->id()),
                  .name = member->id(),
                  .limits = {0, 5},
                  .target = coming,
                  .slots = std::vector<Slot>(static_cast<size_t>(coming)),
                  .machines = std::make_shared<std::vector<MachineView>>(),
                  .profile = std::make_shared<PoolProfile>(
                      BuildProfile(member->summary, member->description, config_)),
                  .family = "general"});
    groups_.push_back(view);
    return *view;
  }
  void Fail(const std::string& id) {
    GroupView& view = AddMember(id);
    view.shortage = {clock_.Now(), view.profile};
  }
  // It returns the Node's name.
  std::string AddNode(const std::string& id) {
    GroupView& view = AddMember(id);
    view.target = 1;
    view.machines = std::make_shared<std::vector<MachineView>>(
        1, MachineView{.id = InstanceId(id), .revision = view.profile->revision});
    const auto node = std::make_shared<Node>(
        Node{.name = id, .labels = view.profile->node->labels, .ready = true});
    for (const auto& [name, amount] : view.profile->node->allocatable)
      Put(node->allocatable, name, amount.Format(name));
    nodes_->all.push_back({node, {groups_.back(), view.machines->data()}});
    nodes_->by_machine[view.machines->front().id.str()] = node.get();
    return id;
  }

  SearchInputs Inputs() {
    SearchInputs inputs{
        .situation = {{groups_, {{"general", {.max = 50, .architecture = "amd64"}}}},
                      nodes_,
                      {},
                      clock_.Now(),
                      clock_.WallNow()},
        .offerings = book_.OfferingsOf(groups_),
        .menu = book_.MenuBeside(groups_),
        .workloads = {std::make_shared<Objects<Pod>>(pods_),
                      std::make_shared<Objects<DaemonSet>>(daemons_),
                      std::make_shared<Objects<DisruptionBudget>>(),
                      std::make_shared<Objects<PersistentVolumeClaim>>(),
                      std::make_shared<Objects<PersistentVolume>>()},
        .autoscaler = autoscaler_,
        .prices = config_.catalog.prices};
    for (const auto& group : groups_) inputs.templates[group->id] = *group->profile->node;
    return inputs;
  }
  std::string Growths() {
    std::vector<std::string> all;
    for (const PlannedGrowth& one :
         PlanGrowths(UnschedulablePods(pods_, kLowestPriorityServed), Inputs()))
      all.push_back(absl::StrCat(one.size, " ", one.group.str().substr(std::strlen("general."))));
    return absl::StrJoin(all, ", ");
  }

  testing_support::FakeClock clock_;
  OfferingBook book_{clock_};
  ResolvedFamily family_;
  GroupViews groups_;
  std::shared_ptr<MatchedNodes> nodes_ = std::make_shared<MatchedNodes>();
  AutoscalerArgs autoscaler_;
  // The scheduler's, for the next pods.
  std::string message_;
  PodReader reader_;
  Objects<Pod> pods_;
  Objects<DaemonSet> daemons_;
};

// An OCPU is two CPUs, and OKE keeps back about 0.2 CPUs and, of a small node, a third of the
// memory.
TEST_F(Sizing, APodGetsTheCheapestSizeThatHoldsIt) {
  for (const auto& [cpus, gib, size] : {std::tuple(1, 1, "1 e4-1x4-ad1"),
                                        {7, 4, "1 e4-4x8-ad1"},
                                        {50, 20, "1 e4-28x56-ad1"},
                                        {1, 100, "1 e4-4x112-ad1"},
                                        {65, 1, ""}}) {
    pods_.clear();
    AddPods(1, cpus, gib);
    EXPECT_EQ(Growths(), size);
  }
}

TEST_F(Sizing, LeavesRoomForTheDaemonSets) {
  AddPods(1, 7, 4);
  daemons_.push_back(
      std::make_shared<DaemonSet>(DaemonSet{{.requests = {{"cpu", Quantity::Units(1)}}}}));
  EXPECT_EQ(Growths(), "1 e4-5x10-ad1");
}

TEST_F(Sizing, PodsThatToleratePreemptionAreBoughtForFirstAndApart) {
  AddPods(15, 1, 1);
  AddPods(7, 1, 1, kTolerant);
  EXPECT_EQ(Growths(), "1 e4-4x12-ad1-preemptible, 1 e4-8x24-ad1");
  AddMember("e4-4x12-ad1-preemptible", 1);
  EXPECT_EQ(Growths(), "1 e4-8x24-ad2") << "in the domain that has less";
}

TEST_F(Sizing, NothingIsPlannedForPodsWhoseNodesAreComing) {
  AddPods(14, 1, 1);
  GroupView& member = AddMember("e4-4x12-ad1", 2);
  EXPECT_EQ(Growths(), "");
  member.slots[0].error = LaunchError();
  EXPECT_EQ(Growths(), "1 e4-4x12-ad2");
}

TEST_F(Sizing, ASpreadGetsANodeInEachZoneAndAnAntiAffinityOneForEachPod) {
  AddPods(
      6, 1, 1,
      R"("topologySpreadConstraints":[{"maxSkew":1,"minDomains":2,"whenUnsatisfiable":"DoNotSchedule",
      "topologyKey":"topology.kubernetes.io/zone","labelSelector":{"matchLabels":{"app":"1"}}}],)");
  EXPECT_EQ(Growths(), "1 e4-2x6-ad1, 1 e4-2x6-ad2");
  pods_.clear();
  AddPods(3, 1, 1,
          R"("affinity":{"podAntiAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":[
      {"topologyKey":"kubernetes.io/hostname","labelSelector":{"matchLabels":{"app":"1"}}}]}},)");
  EXPECT_EQ(Growths(), "3 e4-1x4-ad1");
}

TEST_F(Sizing, GoesToAnotherDomainThenSeriesThenCapacityTypeWhenLaunchesFail) {
  AddPods(1, 1, 1, kTolerant);
  Fail("e4-1x4-ad1-preemptible");
  EXPECT_EQ(Growths(), "1 e4-1x4-ad2-preemptible");
  Fail("e4-1x4-ad2-preemptible");
  EXPECT_EQ(Growths(), "1 e5-1x4-ad1-preemptible");
  EXPECT_THAT(Substitutes(Inputs().menu, {GroupId("general.e4-1x8-ad2-preemptible"),
                                          GroupId("general.e4-1x8-ad2")}),
              ElementsAre(GroupId("general.e5-1x8-ad2-preemptible")));
  Fail("e5-1x4-ad1-preemptible");
  EXPECT_EQ(Growths(), "1 e4-1x4-ad1");
  clock_.SleepFor(Supply::kShortageLasts);
  EXPECT_EQ(Growths(), "1 e4-1x4-ad1-preemptible");
}

TEST_F(Sizing, KeepsToSelectorsArchitecturesAndLimits) {
  Declare("requirements: {architectures: [amd64, arm64]}");
  AddPods(1, 1, 1);
  EXPECT_EQ(Growths(), "1 e4-1x4-ad1") << "though Arm is cheaper";
  AddPods(1, 1, 1, R"("nodeSelector":{"kubernetes.io/arch":"arm64"},)");
  AddPods(
      1, 1, 1,
      R"("nodeSelector":{"node.kubernetes.io/instance-type":"VM.Standard.E5.Flex","topology.kubernetes.io/zone":"PHX-AD-2"},)");
  EXPECT_EQ(Growths(), "1 a1-2x4-ad1, 1 e4-1x4-ad1, 1 e5-1x4-ad2");
  pods_.clear();
  AddPods(7, 1, 1);
  book_.SetLimits({.overall = {4, kUnbounded, kUnbounded, kUnbounded}});
  EXPECT_THAT(Growths(), testing::StartsWith("2 e4-2x6-ad1"));
}

TEST_F(Sizing, AHalfEmptyNodeGivesWayToASizeThatIsNoGroupYet) {
  Declare("requirements: {}, replace: true");
  AddPods(5, 1, 2, "", AddNode("e4-16x128-ad2"));
  EXPECT_EQ(Search(Inputs(), true).proposals->at(0).AsEvent({}).to, "general.e4-3x15-ad2");
}

TEST(ShortList, KeepsTheMostRecentForAWhileAndAlwaysThoseThatGrow) {
  ShortList list;
  const GroupId a("a"), b("b"), c("c"), growing("growing");
  const GroupViews pools = {std::make_shared<GroupView>(
      GroupView{.id = growing, .target = 1, .slots = {{}}, .family = "f"})};
  const absl::Time start = absl::UnixEpoch();
  EXPECT_THAT(list.Update({c, b, a}, pools, 2, start), ElementsAre(b, c, growing));
  EXPECT_THAT(list.Update({a}, {}, 2, start + absl::Minutes(9)), ElementsAre(a, c));
  EXPECT_THAT(list.Update({}, {}, 2, start + absl::Minutes(10)), ElementsAre(a));
}

TEST(Batching, HoldsWhilePodsKeepComingButNotForEver) {
  Batching batching;
  Objects<Pod> pods;
  absl::Time now = absl::UnixEpoch();
  const auto holds_after_another = [&] {
    now += absl::Seconds(1);
    pods.push_back(
        std::make_shared<Pod>(Pod{.name = absl::StrCat(pods.size()), .rules = PodRules()}));
    batching.OnPending(pods, now);
    return batching.Holds(true, now);
  };
  EXPECT_TRUE(holds_after_another());
  batching.OnPending(pods, now += absl::Seconds(2));
  EXPECT_FALSE(batching.Holds(true, now)) << "the same pod is no arrival";
  EXPECT_FALSE(batching.Holds(false, now));
  int held = 0;
  for (int second = 0; second < 60; ++second) held += holds_after_another() ? 1 : 0;
  EXPECT_EQ(held, 8);
}

TEST_F(Sizing, PodsThatMustBeSpreadGetANewNodeInEachZone) {
  Declare("requirements: {}, replace: true");
  AddPods(
      6, 1, 2,
      R"("topologySpreadConstraints":[{"maxSkew":1,"minDomains":2,"whenUnsatisfiable":"DoNotSchedule",
      "topologyKey":"topology.kubernetes.io/zone","labelSelector":{"matchLabels":{"app":"1"}}}],)",
      AddNode("e4-16x128-ad2"));
  const Proposal proposal = Search(Inputs(), true).proposals->at(0);
  EXPECT_EQ(proposal.AsEvent({}).to, "general.e4-2x10-ad2, general.e4-2x10-ad1");
  EXPECT_NEAR(proposal.hourly_saving.value_or(0), 0.592 - 2 * 0.065, 1e-9);
}

TEST_F(Sizing, LeavesOutAPodThatWaitsForItsClaim) {
  AddPods(1, 1, 1);
  for (const char* message : {R"(persistentvolumeclaim \"data\" not found)",
                              "pod has unbound immediate PersistentVolumeClaims"}) {
    message_ = message;
    AddPods(1, 30, 100);
  }
  EXPECT_EQ(Growths(), "1 e4-1x4-ad1");
}

TEST_F(Sizing, PassesOverAPausedSizeAndKeepsWithinTheAutoscalersCaps) {
  AddPods(7, 1, 0.5);
  AddMember("e4-4x8-ad1").limits.paused = true;
  EXPECT_EQ(Growths(), "1 e4-4x12-ad1");
  autoscaler_.cores.max = 6;
  EXPECT_THAT(Growths(), testing::StartsWith("1 e4-3x6-ad1"));
}

}  // namespace
}  // namespace provider
