// The rules in their order, and the planner that keeps their result.
#include "absl/strings/str_cat.h"
#include "tests/unit/offering_fixture.h"

namespace provider {
namespace {

class Planning : public OfferingFixture {
 protected:
  Planning() {
    for (const char* name : {"a", "b"}) {
      Add(name, E4(), 2);
      Change(name, [](GroupView& view) { view.family = "f"; });
    }
    snapshot_.SetFamilies(
        {{"f", {10, {{GroupId("a"), 0}, {GroupId("b"), 0}, {GroupId("unread"), 1}}}}});
  }

  std::string MaxOfA() {
    const Bound max = planner_.Current()->groups.at(GroupId("a")).max;
    return absl::StrCat(max.value, " ", NameOf(max.reason));
  }
};

TEST_F(Planning, EachBoundNamesTheRuleThatSetIt) {
  EXPECT_EQ(MaxOfA(), "7 family");
  book_.SetDefinitions({{kCores, {kCores, true, true}}});
  Record(LimitAccount{kCores, kAd1, ocisdk::CompartmentId("c")}, {8, 0});
  clock_.SleepFor(absl::Seconds(1));
  EXPECT_EQ(MaxOfA(), "4 headroom");
  Change("a", [](GroupView& view) { view.limits = {2, 2, true}; });
  EXPECT_EQ(MaxOfA(), "2 paused");
  Change("a", [](GroupView& view) {
    view.limits = {};
    view.retired = true;
  });
  EXPECT_EQ(MaxOfA(), "2 retired");
  Add("a");
  book_.Forget(LimitAccount{kCores, kAd1, ocisdk::CompartmentId("c")});
  EXPECT_EQ(MaxOfA(), "100 configured");
}

TEST_F(Planning, IsKeptUntilTheFleetChangesAndNeedsNoRefresh) {
  const auto plan = planner_.Current();
  EXPECT_EQ(planner_.Current(), plan);
  Change("b", [](GroupView& view) { view.owed_decrease = 3; });
  EXPECT_EQ(MaxOfA(), "4 family");
  EXPECT_EQ(planner_.loops(), 0) << "reading the plan moves nothing on";
}

TEST_F(Planning, ALoopBeginsOnceWhetherOrNotItsClientRefreshes) {
  planner_.OnRefresh();
  planner_.OnListing();
  EXPECT_EQ(planner_.loops(), 1);
  planner_.OnListing();
  EXPECT_EQ(planner_.loops(), 2);
}

TEST_F(Planning, AFamilysRoomIsReservedOnceAndNotCountedTwice) {
  const auto reservation = testing_support::Must(admission_.Reserve(GroupId("a"), 3));
  for (const bool shown : {false, true}) {
    if (shown) Change("a", [](GroupView& view) { view.target = 5; });
    EXPECT_THAT(testing_support::Text(admission_.Reserve(GroupId("b"), 3)),
                testing::HasSubstr("has 8 node(s)"));
    EXPECT_EQ(testing_support::Text(admission_.Reserve(GroupId("b"), 2)), "OK");
  }
}

TEST_F(Planning, ALimitWithoutRoomIsTriedNowAndThenAndTheResultIsBelieved) {
  book_.SetDefinitions({{kCores, {kCores, true, true}}});
  const auto max_after = [&](int minutes) {
    clock_.SleepFor(absl::Minutes(minutes) + absl::Seconds(1));
    Record(LimitAccount{kCores, kAd1, ocisdk::CompartmentId("c")}, {0, 0});
    return MaxOfA();
  };
  const auto fail = [&](const char* code) {
    Change("b", [&](GroupView& view) {
      view.slots.clear();
      view.shortage = {clock_.Now(), view.profile, {code}};
    });
  };
  EXPECT_EQ(max_after(0), "2 headroom");
  EXPECT_EQ(max_after(9), "2 headroom");
  EXPECT_EQ(max_after(1), "3 headroom");
  EXPECT_FALSE(admission_.Reserve(GroupId("b"), 2).ok());
  EXPECT_TRUE(admission_.Reserve(GroupId("b"), 1).ok());
  Change("b", [](GroupView& view) { view.slots.resize(1); });
  EXPECT_EQ(max_after(0), "2 headroom") << "one launch tries it for every pool";
  fail("LimitExceeded");
  EXPECT_EQ(max_after(0), "2 headroom");
  EXPECT_EQ(max_after(9), "2 headroom");
  EXPECT_EQ(max_after(2), "3 headroom");

  Change("b", [&](GroupView& view) {
    view.machines =
        std::make_shared<std::vector<MachineView>>(1, MachineView{.born = clock_.Now()});
  });
  EXPECT_EQ(max_after(0), "7 family");
  fail("OutOfHostCapacity");
  EXPECT_EQ(max_after(600), "7 family");
  EXPECT_THAT(book_.DisprovedLimits(), testing::ElementsAre(testing::HasSubstr(kCores)));
  fail("LimitExceeded");
  EXPECT_EQ(max_after(0), "2 headroom");
}

TEST(RevisionTest, IsUnknownUnlessThisVersionWroteIt) {
  // By sha256sum. Nodes in users' clusters carry such stamps.
  EXPECT_EQ(Revision::Of("abc").Format(), "v1:ba7816bf8f01cfea");
  EXPECT_EQ(Compare(Revision::Parse("v1:ba7816bf8f01cfea"), Revision::Of("abc")), Likeness::kSame);
  EXPECT_EQ(Compare(Revision::Of("abd"), Revision::Of("abc")), Likeness::kDifferent);
  for (const char* text : {"", "v2:ba7816bf8f01cfea", "v1:ba78", "v1:zz7816bf8f01cfea"})
    EXPECT_EQ(Compare(Revision::Parse(text), Revision::Of("abc")), Likeness::kUnknown) << text;
}

}  // namespace
}  // namespace provider
