// What the autoscaler is told of one pool from loop to loop, as its machines and Nodes come and go.
#include "provider/model/kube/well_known.h"
#include "tests/support/node_edits.h"
#include "tests/unit/offering_fixture.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Loops : public OfferingFixture {
 protected:
  static constexpr char kGpu[] = "nvidia.com/gpu";
  static constexpr char kVf[] = "nvidia.com/rdma-vf";

  Loops() {
    profile_.node = NodeTemplate{.labels = {{"team", "ml"}, {kZoneLabel, "AD-1"}}};
    profile_.revision = profile_.sizing = Revision::Of("first");
    profile_.split_outdated = true;
    profile_.launch_spec->shape.gpus = 8;
    look_ = [this](Loop& loop) {
      const auto matched = std::make_shared<MatchedNodes>();
      for (const auto& [name, node] : nodes_) matched->by_machine.emplace(name, &node);
      for (const MachineView& machine : machines_) {
        if (!nodes_.contains(machine.id.str())) loop.without_node.insert(machine.id);
      }
      if (watched_) loop.nodes = matched;
      loop.pending = pending_;
      loop.published = published_;
    };
    Add("other");
  }

  void Promise(const char* name, int amount) {
    profile_.node->capacity[name] = profile_.node->allocatable[name] = Quantity::Units(amount);
  }
  void Launch(const std::string& name, const char* domain = kAd1) {
    machines_.push_back({.id = InstanceId(name),
                         .availability_domain = DomainName(domain),
                         .revision = profile_.revision,
                         .born = clock_.Now()});
  }
  Node& Register(const std::string& name, const std::map<std::string, std::string>& devices = {}) {
    return nodes_[name] = {.name = name,
                           .labels = {{"team", "ml"}},
                           .capacity = devices,
                           .allocatable = devices,
                           .ready = true,
                           .ready_changed = clock_.WallNow(),
                           .created = clock_.WallNow()};
  }
  // One that the autoscaler has long been copying.
  void Establish(const std::string& name, const std::map<std::string, std::string>& devices = {}) {
    Launch(name);
    Register(name, devices);
    Run(absl::Hours(1));
    Run();
  }
  void Remove(const std::string& name) {
    nodes_.erase(name);
    std::erase_if(machines_, [&](const MachineView& machine) { return machine.id.str() == name; });
  }

  const GroupPlan& Run(absl::Duration pause = absl::Seconds(10)) {
    clock_.SleepFor(pause);
    Add("pool", profile_, static_cast<int>(machines_.size()));
    Change("pool", [&](GroupView& view) {
      view.machines = std::make_shared<std::vector<MachineView>>(machines_);
      view.retired = retired_;
      view.slots = slots_;
    });
    planner_.OnRefresh();
    planner_.OnListing();
    plan_ = planner_.Current();
    return plan_->groups.at(GroupId("pool"));
  }
  // After a loop: "own", "held" or "aside".
  std::string PlaceOf(const std::string& machine, absl::Duration pause = absl::Seconds(10)) {
    Run(pause);
    return plan_->held.contains(InstanceId(machine))        ? "held"
           : plan_->set_aside.contains(InstanceId(machine)) ? "aside"
                                                            : "own";
  }
  int64_t PromisedGpus(absl::Duration pause = absl::Seconds(10)) {
    return Run(pause).Template()->allocatable.at(kGpu).units();
  }

  PoolProfile profile_ = E4();
  bool retired_ = false;
  std::vector<Slot> slots_;
  std::vector<MachineView> machines_;
  std::map<std::string, Node> nodes_;
  bool watched_ = true;
  PendingPods pending_;
  PublishedDrivers published_;
  std::shared_ptr<const Plan> plan_;
};

TEST_F(Loops, ANodeIsHeldUntilALoopAfterItHasItsDevicesButNeverWhileItAwaitsItsGpusByTheLabel) {
  Promise(kGpu, 8);
  Promise(kVf, 16);
  Run();
  Launch("a");
  Node& node = Register("a");
  Put(node.labels, "oci-autoscaler/accelerator", "H100");
  EXPECT_EQ(PlaceOf("a"), "own");
  Put(node.allocatable, kGpu, "8");
  EXPECT_EQ(PlaceOf("a"), "held");
  EXPECT_EQ(PlaceOf("a", absl::Minutes(10)), "held");
  Put(node.allocatable, kVf, "16");
  EXPECT_EQ(PlaceOf("a"), "held");
  EXPECT_EQ(PlaceOf("a"), "own");
}

TEST_F(Loops, AHoldEndsWithinTheProvisionTimeAndTheTemplateThenGoesWithoutForAWhile) {
  Promise(kGpu, 8);
  planner_.SetTraits({absl::Minutes(25)});
  Run();
  Launch("a");
  Register("a");
  EXPECT_EQ(PlaceOf("a", absl::Minutes(19)), "held");
  EXPECT_EQ(PlaceOf("a", absl::Minutes(1)), "own");
  EXPECT_EQ(PromisedGpus(), 0);
  EXPECT_THAT(plan_->warnings, ElementsAre(HasSubstr("Node a has not got nvidia.com/gpu")));
  Remove("a");
  EXPECT_FALSE(Run().listed) << "the autoscaler has a copy without GPUs";
  EXPECT_EQ(PromisedGpus(absl::Minutes(58)), 0);
  EXPECT_EQ(PromisedGpus(absl::Minutes(2)), 8);

  Launch("b");
  Node& late = Register("b");
  Run();
  EXPECT_EQ(PromisedGpus(absl::Minutes(20)), 0);
  Put(late.allocatable, kGpu, "8");
  EXPECT_EQ(PromisedGpus(), 8);
}

TEST_F(Loops, NothingIsAwaitedThatThePoolsOlderNodesDoWithout) {
  Promise(kGpu, 8);
  Launch("old");
  Register("old");
  EXPECT_EQ(PlaceOf("old", absl::Hours(1)), "own");
  Launch("new");
  Register("new");
  EXPECT_EQ(PlaceOf("new"), "own");
  EXPECT_THAT(plan_->warnings, IsEmpty());
}

TEST_F(Loops, AFaultyNodeIsSetAsideAndOnlyASecondNewOneStopsTheBuying) {
  Promise(kGpu, 8);
  Establish("old", {{kGpu, "8"}});
  Put(nodes_["old"].allocatable, kGpu, "7");
  EXPECT_EQ(PlaceOf("old"), "aside");
  EXPECT_FALSE(plan_->groups.at(GroupId("pool")).listed);
  EXPECT_TRUE(Run().listed);
  Launch("first");
  Register("first", {{kGpu, "7"}});
  EXPECT_EQ(PlaceOf("first"), "aside");
  EXPECT_EQ(PromisedGpus(), 8);
  Launch("second");
  Register("second", {{kGpu, "7"}});
  EXPECT_EQ(PromisedGpus(), 7);
  EXPECT_EQ(PromisedGpus(absl::Hours(1)), 8);
}

TEST_F(Loops, ALabelThatAPodSelectsAndNewNodesLackIsWithheldAndANodeThatHasItIsNotCopied) {
  Establish("old");
  Launch("unselected");
  Register("unselected").labels = {};
  EXPECT_EQ(PlaceOf("unselected"), "own");
  pending_.selected = {{"team", "ml"}};
  Launch("new");
  Register("new").labels = {};
  EXPECT_EQ(PlaceOf("new"), "held");
  EXPECT_EQ(PlaceOf("new", Arrivals::kLabelWait), "own");
  EXPECT_FALSE(Run().Template()->labels.contains("team"));
  EXPECT_THAT(plan_->warnings, ElementsAre(HasSubstr("the label team=ml")));
  EXPECT_EQ(PlaceOf("old"), "aside");
}

TEST_F(Loops, OptionsWaitWhileANodeStartsAndNoNodeMayGoMeanwhile) {
  profile_.options.scale_down_unneeded = absl::Hours(1);
  Establish("idle");
  Launch("new");
  EXPECT_TRUE(Run().options.any()) << "its provision time may be among them";
  Register("new").ready = false;
  EXPECT_FALSE(Run().options.any());
  EXPECT_EQ(Run().min.value, 2);
  planner_.SetTraits({.options_end_allowance = false});
  EXPECT_TRUE(Run().options.any());
  planner_.SetTraits({});
  nodes_["new"].ready = true;
  EXPECT_FALSE(Run().options.any()) << "the autoscaler may not have seen that yet";
  EXPECT_TRUE(Run().options.any());
  EXPECT_EQ(Run().min.value, 0);
}

TEST_F(Loops, AStaleCopyIsDroppedOnceAndNeverWhileThePoolGrows) {
  for (const bool watched : {true, false}) {
    watched_ = watched;
    Establish("old");
    Launch("coming");
    Run();
    profile_.revision = profile_.sizing = Revision::Of(watched ? "second" : "third");
    EXPECT_EQ(PlaceOf("coming"), "own");
    EXPECT_EQ(PlaceOf("old"), "aside");
    EXPECT_TRUE(Run().listed);
    EXPECT_EQ(Run().max.value, 1);
    Register("coming");
    EXPECT_FALSE(Run().listed);
    EXPECT_TRUE(Run().listed);
    EXPECT_EQ(Run().max.value, 98);
    Remove("old");
    Remove("coming");
  }
}

TEST_F(Loops, AGroupStaysLeftOutUntilTheAutoscalerHasListedTheGroups) {
  Establish("old");
  Remove("old");
  EXPECT_TRUE(Run().listed) << "its copy is still right";
  profile_.sizing = Revision::Of("second");
  Add("pool", profile_);
  planner_.OnRefresh();
  EXPECT_FALSE(Run().listed);
  EXPECT_TRUE(Run().listed);
}

TEST_F(Loops, ANewAutoscalerAsksForWhatIsComingBeforeItMayBuyElsewhere) {
  Run();
  Launch("a");
  Launch("b");
  const auto others_max = [&] {
    Run();
    return plan_->groups.at(GroupId("other")).max.value;
  };
  EXPECT_EQ(others_max(), 100);
  EXPECT_EQ(planner_.Claim(GroupId("pool")), 0);
  planner_.OnNewAutoscaler();
  EXPECT_EQ(others_max(), 0);
  EXPECT_EQ(plan_->groups.at(GroupId("pool")).untold, 2);
  Register("b");
  EXPECT_EQ(others_max(), 0);
  EXPECT_EQ(others_max(), 100) << "no pod waits for it";
  EXPECT_EQ(plan_->groups.at(GroupId("pool")).untold, 0);
  EXPECT_EQ(planner_.Claim(GroupId("pool")), 1);
  EXPECT_EQ(planner_.Claim(GroupId("pool")), 0);
}

TEST_F(Loops, AZoneInWhichNoMachineLandsIsGivenUp) {
  profile_.zones = {"AD-1", "AD-2"};
  pending_.zonal = true;
  const auto zone = [&](absl::Duration pause = absl::Seconds(10)) {
    return Run(pause).Template()->labels.at(kZoneLabel);
  };
  EXPECT_THAT((std::vector{zone(), zone(), zone(), zone()}),
              ElementsAre("AD-1", "AD-1", "AD-1", "AD-2"));
  for (const char* name : {"a", "b"}) {
    EXPECT_EQ(zone(), "AD-2");
    Launch(name);
    EXPECT_EQ(zone(absl::Minutes(5)), "AD-2");
    Register(name);
  }
  for (int loop = 0; loop < 10; ++loop) EXPECT_EQ(zone(absl::Minutes(5)), "AD-1");
  EXPECT_EQ(PlaceOf("a"), "own");
}

TEST_F(Loops, ARetiredPoolKeepsTheGrowthThatItHadAndIsNotRefilled) {
  retired_ = true;
  Launch("asked-for");
  EXPECT_FALSE(Run().view->machines->back().error);
  Register("asked-for");
  Run();
  Remove("asked-for");
  Launch("refill");
  const auto error = Run().view->machines->back().error;
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code, "PoolRetired");
}

TEST_F(Loops, ANodeThatIsStartingIsNoProblemAndOneThatNeverComesIs) {
  Run();
  Launch("slow");
  Launch("lost");
  Register("slow").ready = false;
  const auto problems = [&](int minutes) {
    Run(absl::Minutes(minutes));
    return plan_->health.at(GroupId("pool")).Describe();
  };
  EXPECT_THAT(problems(11), IsEmpty());
  EXPECT_THAT(problems(1),
              ElementsAre("1 Node(s) NotReady: slow", "1 machine(s) never joined: lost"));
}

TEST_F(Loops, MachinesInOtherZonesStayDuringASearchAndOneHopelessZoneHidesNoOther) {
  profile_.zones = {"AD-1", "AD-2", "AD-3"};
  pending_.zonal = true;
  for (int loop = 0; loop < 4; ++loop) Run();
  for (const char* name : {"a", "b", "c"}) {
    EXPECT_EQ(Run().zone, "AD-2");
    Launch(name);
    Run();
    const auto whole = snapshot_.Group(GroupId("pool"));
    EXPECT_EQ(plan_->BoundsOf(whole).min.value, whole->target);
    Register(name);
  }
  Run();
  EXPECT_EQ(Run().zone, "AD-3");
  EXPECT_EQ(plan_->BoundsOf(snapshot_.Group(GroupId("pool"))).min.value, 0);
}

TEST_F(Loops, ANodeThatHasLostAllItsCardsSizesNothingAndExcusesNoNewOne) {
  Promise(kGpu, 8);
  Establish("dead", {{kGpu, "0"}});
  EXPECT_EQ(PlaceOf("dead"), "aside");
  Launch("new");
  Register("new");
  EXPECT_EQ(PlaceOf("new"), "held");
}

TEST_F(Loops, ANodeThatSomeoneHasTaintedIsNotCopiedUnlessTheNextGetsTheSame) {
  const auto taint = [&](const char* name) {
    Establish(name);
    nodes_[name].taints = {{.key = "debug", .effect = "NoSchedule"}};
    nodes_[name].by_others = Node::SetByOthers{.taints_by_hand = true};
  };
  taint("first");
  EXPECT_EQ(PlaceOf("first"), "aside");
  taint("second");
  EXPECT_EQ(PlaceOf("first"), "own");
}

TEST_F(Loops, APoolsLongerProvisionTimeHoldsAlsoWhileAnotherNodeStarts) {
  Promise(kGpu, 8);
  profile_.options.max_provision = absl::Hours(1);
  Run();
  Launch("slow");
  Run(absl::Minutes(30));
  EXPECT_THAT(plan_->health.at(GroupId("pool")).Describe(), IsEmpty());
  Launch("quick");
  Register("quick").ready = false;
  EXPECT_TRUE(Run().options.any());
  Remove("quick");
  Register("slow");
  EXPECT_EQ(PlaceOf("slow", absl::Minutes(11)), "held");
  EXPECT_EQ(PlaceOf("slow", absl::Minutes(1)), "own");
}

TEST_F(Loops, ADraPoolKeepsItsStandInAndItsBoundsWhileItsNewNodeIsHeldForTheDriver) {
  profile_.drivers = {{"gpus", {"{}"}}, {"channels", {"{}"}}};
  Add("twin", profile_);
  const auto expect_free = [&] {
    EXPECT_EQ(plan_->stand_ins.size(), 4);
    for (const auto& [id, group] : plan_->groups) {
      EXPECT_EQ(group.min.value, 0) << id;
      EXPECT_EQ(group.max.value, 100) << id;
    }
  };
  Run();
  expect_free();
  Launch("a");
  Register("a");
  EXPECT_EQ(PlaceOf("a"), "held");
  published_["a"] = {"gpus"};
  EXPECT_EQ(PlaceOf("a", absl::Minutes(5)), "held");
  EXPECT_EQ(PlaceOf("a"), "held");
  expect_free();
  published_["a"].insert("channels");
  EXPECT_EQ(PlaceOf("a"), "held");
  EXPECT_EQ(PlaceOf("a"), "own");
  Launch("b");
  Register("b");
  published_["b"] = published_["a"];
  Run(absl::Hours(1));
  Remove("a");
  EXPECT_EQ(PlaceOf("b"), "own");
  expect_free();
}

TEST_F(Loops, ADraNodeThatIsCompleteAtTheStartIsNotHeld) {
  profile_.drivers = {{"gpus", {"{}"}}};
  Launch("a");
  Register("a");
  published_["a"] = {"gpus"};
  EXPECT_EQ(PlaceOf("a"), "own");
  EXPECT_EQ(Run().max.value, 100);
}

TEST_F(Loops, ADriverThatNeverComesCostsItsPoolTheStandInForAnHour) {
  profile_.drivers = {{"gpus", {"{}"}}};
  Run();
  Launch("a");
  Register("a");
  EXPECT_EQ(PlaceOf("a"), "held");
  EXPECT_EQ(PlaceOf("a", absl::Minutes(12)), "own");
  Remove("a");
  EXPECT_EQ(Run(absl::Minutes(59)).stand_in, "") << "or the same claim buys another";
  EXPECT_THAT(plan_->warnings, ElementsAre(HasSubstr("devices of the DRA driver gpus")));
  EXPECT_NE(Run(absl::Minutes(1)).stand_in, "");
}

TEST_F(Loops, ANodeWithoutTheDriverThatOthersHaveSizesNothing) {
  profile_.drivers = {{"gpus", {"{}"}}};
  published_["a"] = published_["b"] = {"gpus"};
  Establish("a");
  Establish("b");
  published_.erase("b");
  EXPECT_EQ(PlaceOf("b"), "aside");
  EXPECT_EQ(PlaceOf("a"), "own");
}

TEST_F(Loops, AnEmptyPoolThatCannotGrowHasNoStandIn) {
  profile_.drivers = {{"gpus", {"{}"}}};
  Add("paused", profile_);
  Add("none", profile_);
  Change("paused", [](GroupView& view) { view.limits.paused = true; });
  Change("none", [](GroupView& view) { view.limits.max = 0; });
  Run();
  EXPECT_THAT(plan_->stand_ins, ElementsAre(testing::Field(&StandIn::group, "pool")));
}

TEST_F(Loops, AnAllOrNothingPoolOverstatesItsMaximumOnlyWhileItHasRoom) {
  EXPECT_FALSE(Run().overstates_max);
  profile_.all_or_nothing = true;
  Add("full", profile_, 100);
  EXPECT_TRUE(Run().overstates_max);
  EXPECT_FALSE(plan_->groups.at(GroupId("full")).overstates_max);
  profile_.options.zero_or_max = true;
  EXPECT_FALSE(Run().overstates_max) << "it would ask for more than it may have, every time";
}

TEST_F(Loops, NoPoolOfItsShapeGrowsWhileAFailedGrowthHidesAnEarlierOnesMachines) {
  profile_.all_or_nothing = true;
  Add("twin", profile_);
  const auto twins_max = [&] {
    Run();
    return plan_->groups.at(GroupId("twin")).max.value;
  };
  Launch("given-back");
  machines_.back().error = LaunchError{"code", "no hosts"};
  Run();
  planner_.OnGrowthRefused(GroupId("pool"));
  EXPECT_EQ(twins_max(), 100);
  Launch("a");
  EXPECT_EQ(twins_max(), 100);
  planner_.OnGrowthRefused(GroupId("pool"));
  EXPECT_EQ(twins_max(), 0);
  EXPECT_EQ(twins_max(), 0);
  Register("a");
  EXPECT_EQ(twins_max(), 100);

  slots_ = {{.id = "not-yet-listed"}};
  planner_.OnGrowthRefused(GroupId("pool"));
  EXPECT_EQ(twins_max(), 0);
  slots_.clear();
  Launch("b");
  EXPECT_EQ(twins_max(), 0);
  EXPECT_EQ(twins_max(), 0);
  Change("pool", [](GroupView& view) { view.gone = true; });
  planner_.OnRefresh();
  EXPECT_EQ(planner_.Current()->groups.at(GroupId("twin")).max.value, 100);
}

TEST_F(Loops, OneScaleUpStaysInOneComputeCluster) {
  for (const char* name : {"east", "east-too", "west", "north"}) {
    PoolProfile profile = E4();
    profile.compute_cluster = std::string(name, 4);
    Add(name, profile);
  }
  const auto admits = [&](const char* name) {
    return planner_.KeepsToOneNetwork(*plan_->groups.at(GroupId(name)).view);
  };
  Run();
  EXPECT_TRUE(admits("west"));
  Run();
  EXPECT_TRUE(admits("east") && admits("east-too") && admits("other"));
  EXPECT_FALSE(admits("west"));
  Run();
  EXPECT_EQ(plan_->groups.at(GroupId("north")).max.value, 0);
  EXPECT_TRUE(admits("east"));
  Run();
  EXPECT_EQ(plan_->groups.at(GroupId("north")).max.value, 100);
}

}  // namespace
}  // namespace provider
