#include "provider/replacement/move_back.h"

#include "provider/model/event_record.h"
#include "tests/unit/offering_fixture.h"

namespace provider {
namespace {

using testing::HasSubstr;

class MovingBack : public OfferingFixture {
 protected:
  MovingBack() {
    Add("dear");
    Run("dear", 2);
    Add("cheap", Cheap());
    EXPECT_EQ(After(absl::ZeroDuration()), "") << "shortages before the start are unknown";
  }

  static PoolProfile Cheap(double price = 0.074) {
    PoolProfile profile = E4();
    profile.hourly_price = price;
    profile.launch_spec->placements[0].preemptible = true;
    return profile;
  }
  void Run(const std::string& name, int machines, MachineState state = MachineState::kRunning) {
    Change(name, [&](GroupView& view) {
      view.target = machines;
      view.machines = std::make_shared<std::vector<MachineView>>(
          static_cast<size_t>(machines), MachineView{.state = state, .born = absl::InfinitePast()});
    });
  }
  std::string After(absl::Duration time) {
    clock_.SleepFor(time);
    const auto news = moves_.Step(snapshot_.Read(), CurrentOfferings(), clock_.Now());
    return news ? RecordOf(news->event, true, false).message : "";
  }
  int Minimum(const char* name = "cheap") const { return moves_.MinimumOf(GroupId(name)); }
  bool Drains() const { return moves_.Drains(GroupId("dear")); }

  MoveBack moves_{{{.pools = {"dear", "cheap", "other"}}}};
};

TEST_F(MovingBack, BuysFirstThenDrainsOneNodeAtATime) {
  for (int moved = 0; moved < 2; ++moved) {
    EXPECT_EQ(After(absl::Minutes(30)),
              "a node is to give way to one of cheap, which saves 0.074 an hour");
    Run("cheap", moved + 1, MachineState::kBooting);
    EXPECT_EQ(After(absl::Minutes(1)), "");
    EXPECT_EQ(Minimum(), moved + 1);
    EXPECT_FALSE(Drains());
    Run("cheap", moved + 1);
    EXPECT_EQ(After(absl::Minutes(1)), "");
    EXPECT_TRUE(Drains());
    EXPECT_EQ(Minimum(), moved + 1) << "or the empty new node might be the one to go";
    Run("dear", 1 - moved);
    EXPECT_THAT(After(absl::Minutes(1)), HasSubstr("has given way"));
    EXPECT_EQ(Minimum(), 0);
    EXPECT_FALSE(Drains());
  }
  EXPECT_EQ(After(absl::Hours(48)), "");
}

TEST_F(MovingBack, WaitsAfterAShortageOfThatKind) {
  Add("twin", Cheap());
  clock_.SleepFor(absl::Hours(1));
  Change("twin", [&](GroupView& view) { view.shortage = {clock_.Now(), view.profile}; });
  EXPECT_EQ(After(absl::Minutes(29)), "");
  EXPECT_THAT(After(absl::Minutes(1)), HasSubstr("is to give way"));
  Change("cheap", [&](GroupView& view) { view.shortage = {clock_.Now(), view.profile}; });
  EXPECT_THAT(After(absl::Seconds(10)), HasSubstr("did not come"));
  EXPECT_EQ(Minimum(), 0);
}

TEST_F(MovingBack, ThatDoesNotTakeIsUndoneAndPausesLongerEachTime) {
  absl::Duration wait = absl::Minutes(30);
  for (const int minutes : {90, 180, 360, 720, 1440, 1440}) {
    EXPECT_EQ(After(wait - absl::Seconds(1)), "");
    EXPECT_THAT(After(absl::Seconds(1)), HasSubstr("is to give way"));
    Run("cheap", 1);
    EXPECT_EQ(After(absl::Minutes(44)), "");
    EXPECT_THAT(After(absl::Minutes(1)), HasSubstr("no node was drained in time"));
    EXPECT_EQ(Minimum(), 0);
    EXPECT_FALSE(Drains());
    Run("cheap", 0);
    wait = absl::Minutes(minutes);
  }
}

TEST_F(MovingBack, LeavesTheExtraNodeOfAMoveThatDidNotTakeToTheAutoscaler) {
  After(absl::Hours(1));
  Run("cheap", 1);
  Add("other", Cheap(0.01));
  EXPECT_THAT(After(absl::Minutes(45)), HasSubstr("given up"));
  EXPECT_EQ(After(absl::Minutes(20)), "");
}

TEST_F(MovingBack, EndsWhenTheDearerPoolGrowsOrIsPaused) {
  After(absl::Hours(1));
  Run("dear", 3);
  EXPECT_THAT(After(absl::Seconds(10)), HasSubstr("resized meanwhile"));
  After(absl::Hours(2));
  Change("dear", [](GroupView& view) { view.limits.paused = true; });
  EXPECT_THAT(After(absl::Seconds(10)), HasSubstr("paused"));
}

TEST_F(MovingBack, NeedsAWorthwhileNodeThatIsAtLeastAsLarge) {
  const std::map<std::string, std::function<void(PoolProfile&)>> flaws = {
      {"9% cheaper", [](PoolProfile& pool) { pool.hourly_price = 0.135; }},
      {"unpriced", [](PoolProfile& pool) { pool.hourly_price = absl::NotFoundError(""); }},
      {"smaller", [](PoolProfile& pool) { pool.launch_spec->shape.memory_gb = 16; }},
      {"Arm",
       [](PoolProfile& pool) {
         pool.launch_spec->shape.architecture = ocisdk::Architecture::kArm64;
       }},
      {"less wanted", [](PoolProfile& pool) { pool.priority = -1; }}};
  for (const auto& [name, spoil] : flaws) {
    PoolProfile profile = Cheap();
    spoil(profile);
    Add("cheap", profile);
    EXPECT_EQ(After(absl::Hours(1)), "") << name;
  }
  Add("not named", Cheap());
  EXPECT_EQ(After(absl::Hours(1)), "");
  Add("cheap", Cheap());
  Change("dear", [](GroupView& view) { view.limits.min = 2; });
  EXPECT_EQ(After(absl::Hours(1)), "");
  Change("dear", [](GroupView& view) { view.limits.min = 1; });
  Change("cheap", [](GroupView& view) { view.family = "full"; });
  EXPECT_EQ(After(absl::Hours(1)), "");
  Add("cheap", Cheap());
  EXPECT_THAT(After(absl::Hours(1)), HasSubstr("is to give way"));
}

TEST_F(MovingBack, PrefersTheSameDomainAndThenTriesAnother) {
  PoolProfile elsewhere = Cheap(0.01);
  elsewhere.launch_spec->placements[0].availability_domain = kAd2;
  Add("other", elsewhere);
  EXPECT_THAT(After(absl::Hours(1)), HasSubstr("of cheap"));
  EXPECT_THAT(After(absl::Hours(1)), HasSubstr("--enforce-node-group-min-size"));
  EXPECT_THAT(After(absl::Hours(2)), HasSubstr("of other"));
}

TEST_F(MovingBack, GoesOnWhenTheDearNodeIsSetAside) {
  Progress progress{moves_};
  const auto step = [&] {
    clock_.SleepFor(absl::Minutes(1));
    const Inputs inputs{snapshot_.Read(), CurrentOfferings(), {}, clock_.Now()};
    const bool news = Advance(progress, inputs, {}).has_value();
    return std::pair(news, MakePlan(RulesFor({}), inputs, progress));
  };
  clock_.SleepFor(absl::Minutes(30));
  EXPECT_TRUE(step().first);
  Run("cheap", 1);
  step();
  Change("dear", [](GroupView& view) {
    PoolProfile profile = *view.profile;
    profile.split_outdated = true;
    profile.revision = Revision::Of("new");
    view.profile = std::make_shared<PoolProfile>(profile);
    view.machines = std::make_shared<std::vector<MachineView>>(
        2, MachineView{.state = MachineState::kRunning, .revision = Revision::Of("old")});
  });
  const auto [news, plan] = step();
  EXPECT_FALSE(news);
  EXPECT_GT(plan.groups.at(GroupId("dear-outdated")).options.scale_down_utilization, 1);
}

}  // namespace
}  // namespace provider
