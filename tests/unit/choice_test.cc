#include "absl/strings/str_join.h"
#include "provider/fleet/expander.h"
#include "tests/unit/offering_fixture.h"

namespace provider {
namespace {

class Choice : public OfferingFixture {
 protected:
  static PoolProfile Priced(absl::StatusOr<double> price,
                            const std::string& shape = "VM.Standard.E4.Flex") {
    PoolProfile profile = E4();
    profile.hourly_price = std::move(price);
    profile.launch_spec->shape.name = shape;
    return profile;
  }
  static ScaleUpOption Of(const std::string& name, int nodes = 1, double work = 1) {
    return {GroupId(name), nodes, 1, work};
  }

  std::string Best(const std::vector<ScaleUpOption>& options) {
    planner_.OnRefresh();
    std::vector<std::string> names;
    for (const GroupId& id : expander_.Choose(options)) names.push_back(id.str());
    return absl::StrJoin(names, " ");
  }
  std::string WhyTheLastLost() const {
    return expander_.Status().decisions.back().options.back().why_lost;
  }
  void Fail(const std::string& name) {
    Change(name, [&](GroupView& view) { view.shortage = {clock_.Now(), view.profile}; });
  }

  Expander expander_{planner_, clock_};
};

TEST_F(Choice, ForTheSamePodsIsTheLeastPriceTimesNodes) {
  Add("small", Priced(0.1));
  Add("large", Priced(0.3));
  EXPECT_EQ(Best({Of("small", 2), Of("large")}), "small");
  EXPECT_EQ(WhyTheLastLost(), "50.0% dearer for its work");
  EXPECT_EQ(Best({Of("small", 4), Of("large")}), "large");
  EXPECT_EQ(Best({Of("small", 3), Of("large")}), "large small")
      << "a tie, though 3 * 0.1 is not 0.3";
}

TEST_F(Choice, OfAReservationNeedsRoomForAllTheNodesAndIgnoresOtherReservations) {
  Add("on-demand");
  for (const char* name : {"nearly-full", "failed"}) {
    PoolProfile reserved = E4();
    reserved.launch_spec->placements[0].reservation = ocisdk::ReservationId(name);
    Add(name, reserved);
  }
  Record(ReservedAccount{ocisdk::ReservationId("nearly-full"), "VM.Standard.E4.Flex", 4, 32},
         {1, 9});
  Fail("failed");
  EXPECT_EQ(Best({Of("on-demand", 10), Of("nearly-full", 10)}), "on-demand");
  EXPECT_EQ(WhyTheLastLost(), "the reservation nearly-full has room for only 1");
  EXPECT_EQ(Best({Of("on-demand"), Of("nearly-full")}), "nearly-full");
}

TEST_F(Choice, ForDifferentPodsIsTheLeastCostForTheWork) {
  Add("small", Priced(0.1));
  Add("large", Priced(0.3));
  EXPECT_EQ(Best({Of("small", 1, 0.05), Of("large", 1, 0.25)}), "large");
  EXPECT_EQ(Best({Of("small", 1, 0), Of("large", 1, 0)}), "small") << "pods that request nothing";
}

TEST_F(Choice, CountsAReservationsRoomAsPaidFor) {
  PoolProfile reserved = Priced(1);
  reserved.launch_spec->placements[0].reservation = ocisdk::ReservationId("r");
  Add("reserved", reserved);
  Add("cheap", Priced(0.1));
  const ReservedAccount account{ocisdk::ReservationId("r"), "VM.Standard.E4.Flex", 4, 32};
  EXPECT_EQ(Best({Of("reserved"), Of("cheap")}), "cheap") << "it has not been read";
  Record(account, {2, 0});
  EXPECT_EQ(Best({Of("reserved", 2), Of("cheap", 2)}), "reserved");
  EXPECT_EQ(Best({Of("reserved", 3), Of("cheap", 3)}), "cheap");
  Record(account, {0, 2});
  EXPECT_EQ(Best({Of("reserved"), Of("cheap", 100)}), "cheap");
  EXPECT_EQ(WhyTheLastLost(), "the reservation r has no room");
}

TEST_F(Choice, AvoidsEveryPoolOfTheShapeDomainAndCapacityTypeThatFailed) {
  Add("failed");
  Add("twin");
  Add("dear", Priced(9, "VM.Standard.E5.Flex"));
  PoolProfile other = E4();
  other.launch_spec->placements[0].preemptible = true;
  Add("preemptible", other);
  other.launch_spec->placements = {{.availability_domain = kAd2}};
  Add("elsewhere", other);
  other.launch_spec->placements.push_back({.availability_domain = kAd1});
  Add("both", other);

  Fail("failed");
  EXPECT_EQ(Best({Of("twin"), Of("dear")}), "dear");
  EXPECT_EQ(WhyTheLastLost(), "on-demand VM.Standard.E4.Flex in AD-1 lately failed to launch");
  EXPECT_EQ(Best({Of("preemptible"), Of("elsewhere"), Of("both"), Of("dear")}),
            "preemptible elsewhere");
  EXPECT_EQ(Best({Of("twin"), Of("both")}), "both");
  EXPECT_EQ(Best({Of("twin")}), "twin") << "the last option stays";
  snapshot_.Remove(GroupId("failed"));
  clock_.SleepFor(absl::Minutes(9));
  EXPECT_EQ(Best({Of("twin"), Of("dear")}), "dear");
  clock_.SleepFor(absl::Minutes(1));
  EXPECT_EQ(Best({Of("twin"), Of("dear")}), "twin");
}

TEST_F(Choice, TakesForShortOnlyWhatTheErrorIsAbout) {
  PoolProfile wide = E4();
  wide.launch_spec->placements.push_back({.availability_domain = kAd2});
  PoolProfile second = E4();
  second.launch_spec->placements = {{.availability_domain = kAd2}};
  Add("first");
  Add("second", second);
  Add("other-compartment", E4(), 0, "d");
  const auto open_after = [&](const PoolProfile& failed, const LaunchError& error) {
    clock_.SleepFor(Supply::kShortageLasts);
    Add("failed", failed);
    Change("failed", [&](GroupView& view) { view.shortage = {clock_.Now(), view.profile, error}; });
    return Best({Of("failed"), Of("first"), Of("second"), Of("other-compartment")});
  };
  EXPECT_EQ(open_after(E4(), {"QuotaExceeded"}), "second other-compartment");
  EXPECT_EQ(open_after(E4(), {"LimitExceeded"}), "second");
  EXPECT_EQ(open_after(wide, {"InternalError", "Out of host capacity."}),
            "first second other-compartment");
  EXPECT_EQ(open_after(wide, {"InternalError", "Out of host capacity.", false, kAd2}),
            "first other-compartment");
  EXPECT_EQ(open_after(wide, {"InternalError", "Out of capacity in availability domain AD-1."}),
            "second");
}

TEST_F(Choice, NoticesAGrowthThatItWasNotAskedAbout) {
  Add("a");
  const auto bypassed = [&] {
    expander_.OnGrowth(GroupId("a"));
    return expander_.Status().bypassed;
  };
  Best({Of("a")});
  EXPECT_FALSE(bypassed());
  planner_.OnRefresh();
  Change("a", [](GroupView& view) { view.limits.min = 1; });
  EXPECT_FALSE(bypassed()) << "a growth to the minimum";
  Add("a");
  EXPECT_TRUE(bypassed());
  Best({Of("a")});
  EXPECT_FALSE(bypassed());
}

TEST_F(Choice, ForgivesAPoolThatHasChangedItsShape) {
  Add("changed");
  Add("dear", Priced(9, "VM.Standard.E5.Flex"));
  Fail("changed");
  Change("changed", [](GroupView& view) {
    view.profile = std::make_shared<PoolProfile>(Priced(1, "VM.Standard3.Flex"));
  });
  EXPECT_EQ(Best({Of("changed"), Of("dear")}), "changed");
}

TEST_F(Choice, RanksANegativeReportLowerForAWhile) {
  Add("cheap");
  Add("dear", Priced(9, "VM.Standard.E5.Flex"));
  book_.RecordReport({"VM.Standard.E4.Flex", 4, 32, kAd1}, false);
  EXPECT_EQ(Best({Of("cheap"), Of("dear")}), "dear");
  EXPECT_EQ(Best({Of("cheap")}), "cheap");
  clock_.SleepFor(absl::Minutes(5));
  EXPECT_EQ(Best({Of("cheap"), Of("dear")}), "cheap");
}

TEST_F(Choice, PutsPriorityBeforePriceButNotBeforeAShortage) {
  PoolProfile first = Priced(9, "VM.Standard.E5.Flex");
  first.priority = 10;
  Add("first", first);
  Add("cheap");
  EXPECT_EQ(Best({Of("cheap"), Of("first")}), "first");
  EXPECT_EQ(WhyTheLastLost(), "priority 0 is below 10");
  Fail("first");
  EXPECT_EQ(Best({Of("cheap"), Of("first")}), "cheap");
}

TEST_F(Choice, IsNeverEmpty) {
  Add("unpriced", Priced(absl::UnknownError("")));
  Add("unpriced too", Priced(absl::UnknownError("")));
  Add("dear", Priced(80));
  EXPECT_EQ(Best({Of("stranger"), Of("unpriced"), Of("dear")}), "dear");
  EXPECT_EQ(Best({Of("stranger"), Of("unpriced"), Of("unpriced too")}), "unpriced unpriced too");
  EXPECT_EQ(Best({Of("stranger"), Of("another")}), "stranger another");
  EXPECT_EQ(Best({Of("dear", -1, 0)}), "dear");
}

TEST_F(Choice, KeepsOnlyTheLastDecisionsAndTheirBestOptions) {
  for (int i = 0; i < 25; ++i)
    EXPECT_EQ(expander_.Choose(std::vector(150, Of("stranger"))).size(), 150);
  const ExpanderStatus status = expander_.Status();
  EXPECT_EQ(status.requests, 25);
  EXPECT_EQ(status.decisions.size(), 20);
  EXPECT_EQ(status.decisions.back().omitted, 50);
}

TEST_F(Choice, ARefusalHoldsForEveryPoolThatNeedsAsMuchOfThatLimit) {
  const auto add = [&](const char* name, double price, const std::string& limit, double ocpus,
                       const char* domain) {
    PoolProfile profile = Priced(price, limit);
    profile.launch_spec->shape.quota_names = {limit};
    profile.launch_spec->shape.ocpus = ocpus;
    profile.launch_spec->placements = {{.availability_domain = domain, .preemptible = price < 0.1}};
    Add(name, profile);
  };
  const auto refuse = [&](const char* name, const std::string& limit) {
    Change(name, [&](GroupView& view) {
      view.shortage = {
          clock_.Now(), view.profile,
          MakeLaunchError("LimitExceeded", "The following service limits were exceeded: " + limit)};
    });
  };
  constexpr char kRegional[] = "standard-a1-core-regional-count";
  add("preemptible", 0.05, kCores, 4, kAd1);
  add("on-demand", 0.1, kCores, 4, kAd1);
  add("smaller", 0.2, kCores, 2, kAd1);
  add("elsewhere", 0.2, kCores, 4, kAd2);
  add("a1", 0.1, kRegional, 4, kAd1);
  add("a1-elsewhere", 0.1, kRegional, 4, kAd2);
  add("dear", 1, "standard-e5-core-count", 4, kAd1);
  refuse("preemptible", kCores);
  refuse("a1", kRegional);
  EXPECT_EQ(Best({Of("on-demand"), Of("a1-elsewhere"), Of("dear")}), "dear");
  EXPECT_EQ(Best({Of("smaller"), Of("elsewhere"), Of("dear")}), "smaller elsewhere");
  clock_.SleepFor(Supply::kShortageLasts);
  EXPECT_EQ(Best({Of("on-demand"), Of("dear")}), "on-demand");
}

TEST_F(Choice, CountsThePodsThatAnOptionLeavesOver) {
  Add("small", Priced(0.1));
  Add("large", Priced(1));
  const HelpedPod little{1, {1, 2, 0, 0.09}};
  const HelpedPod big{2, {10, 20, 0, 0.5}};
  const ScaleUpOption small{GroupId("small"), 1, 1, 0.09, {}, false, {little}};
  const ScaleUpOption large{GroupId("large"), 1, 2, 0.59, {}, false, {little, big}};
  EXPECT_EQ(Best({small, large}), "large") << "the big pod needs that node anyway";
  EXPECT_EQ(WhyTheLastLost(), "10.0% dearer for its work");
  ScaleUpOption two_large = large;
  two_large.nodes = 2;
  two_large.helped[1].requests = little.requests;
  EXPECT_EQ(Best({small, two_large}), "small") << "which saves a large node";
}

TEST_F(Choice, CountsEachNodesBootVolume) {
  PoolProfile small = Priced(0.024);
  PoolProfile large = Priced(0.1);
  small.boot_volume_price = large.boot_volume_price = 0.003;
  Add("small", small);
  Add("large", large);
  EXPECT_EQ(Best({Of("small", 4), Of("large")}), "large");
}

TEST_F(Choice, WithinAFamilyIsTheSizeThatWasPlanned) {
  for (const auto& [name, price] : {std::pair("planned", 0.2), {"least", 0.1}, {"other", 0.15}}) {
    Add(name, Priced(price));
    if (price != 0.15) Change(name, [](GroupView& view) { view.family = "f"; });
  }
  snapshot_.SetFamilies({{"f", {.max = 50}}});
  planner_.SetGrowths({{GroupId("planned"), "f", 3}});
  EXPECT_EQ(Best({Of("least"), Of("planned")}), "planned");
  EXPECT_EQ(Best({Of("least"), Of("planned"), Of("other")}), "other");
  const auto max_of = [&](const char* name) {
    return planner_.Current()->groups.at(GroupId(name)).max.value;
  };
  EXPECT_THAT((std::vector{max_of("planned"), max_of("least"), max_of("other")}),
              testing::ElementsAre(3, 1, 100));
  planner_.SetGrowths({{GroupId("planned"), "f", 0}});
  EXPECT_THAT((std::vector{max_of("planned"), max_of("least"), max_of("other")}),
              testing::ElementsAre(0, 0, 0));
}

}  // namespace
}  // namespace provider
