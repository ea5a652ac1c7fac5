#include "absl/strings/str_cat.h"
#include "ocisdk/services/regions.h"
#include "tests/unit/offering_fixture.h"

namespace provider {
namespace {

class HeadroomOf : public OfferingFixture {
 protected:
  static constexpr char kRegional[] = "standard-a1-core-regional-count";

  HeadroomOf() {
    book_.SetDefinitions({{kCores, {kCores, true, true}},
                          {kMemory, {kMemory, true, true}},
                          {kRegional, {kRegional, false, true}},
                          {"gpu-a10-count", {"gpu-a10-count", true, true}}});
  }

  void Read(double available, std::optional<double> used, const char* limit = kCores,
            const char* domain = kAd1) {
    Record(LimitAccount{limit, domain, ocisdk::CompartmentId("c")}, {available, used});
  }
  std::string Grow(const std::string& name, int delta) {
    const auto reservation = admission_.Reserve(GroupId(name), delta);
    if (!reservation.ok()) return testing_support::Text(reservation);
    Change(name, [&](GroupView& view) {
      view.target += delta;
      view.slots.resize(view.slots.size() + static_cast<size_t>(delta));
    });
    return "OK";
  }
  // A machine takes the place of a slot.
  void Launch(const std::string& name, const char* domain = kAd1) {
    Change(name, [&](GroupView& view) {
      auto machines = std::make_shared<std::vector<MachineView>>(*view.machines);
      machines->push_back({.id = InstanceId(absl::StrCat(name, machines->size())),
                           .availability_domain = DomainName(domain),
                           .born = clock_.Now()});
      view.machines = machines;
      view.slots.pop_back();
    });
  }
  int Max(const std::string& name) {
    planner_.OnRefresh();
    return planner_.Current()->groups.at(GroupId(name)).max.value;
  }
  std::string Binding(const std::string& name) {
    return CurrentOfferings().at(GroupId(name)).room.headroom.value_or(Headroom()).Describe();
  }
};

TEST_F(HeadroomOf, APoolStaysTheSameWheneverOciBeginsToCountItsMachines) {
  for (const int delta : {1, 3}) {
    for (const bool usage_known : {true, false}) {
      // In readings: OCI counts before the machines are listed, as they are, or later.
      for (int counted_from = 0; counted_from < 4; ++counted_from) {
        SCOPED_TRACE(absl::StrCat(delta, " counted from reading ", counted_from));
        const auto read = [&](int machines) {
          Read(22 - 4 * machines, usage_known ? std::optional<double>(4 * machines) : std::nullopt);
        };
        clock_.SleepFor(absl::Hours(1));
        Add("a", E4(), 2);
        read(2);
        EXPECT_EQ(Max("a"), 5);
        ASSERT_EQ(Grow("a", delta), "OK");
        for (int reading = 0; reading < 8; ++reading) {
          clock_.SleepFor(absl::Seconds(45));
          for (int i = 0; reading == 1 && i < delta; ++i) Launch("a");
          EXPECT_EQ(Max("a"), 5) << reading;
          read(reading >= counted_from ? 2 + delta : 2);
          EXPECT_EQ(Max("a"), 5) << reading;
        }
      }
    }
  }
}

TEST_F(HeadroomOf, ANeighbourFallsAtOnceAndAGrowthBeyondItIsRefused) {
  Add("a");
  Add("b");
  Read(16, 0);
  ASSERT_EQ(Grow("a", 3), "OK");
  EXPECT_EQ(planner_.Current()->groups.at(GroupId("b")).max.value, 1);
  EXPECT_THAT(Grow("b", 2),
              testing::HasSubstr(
                  "the service limit standard-e4-core-count in AD-1 leaves room for 1 more"));
  Change("a", [](GroupView& view) {
    view.target = 0;
    view.slots.clear();
  });
  EXPECT_EQ(Max("b"), 4) << "slots that are given up free their room";
}

TEST_F(HeadroomOf, TwoPoolsThatGrowAtOnceIsSpentOnce) {
  Add("a");
  Add("b");
  Read(16, 0);
  {
    const auto while_a_waits = testing_support::Must(admission_.Reserve(GroupId("a"), 3));
    EXPECT_THAT(Grow("b", 3), testing::HasSubstr("room for 1"));
  }
  EXPECT_EQ(Grow("b", 3), "OK");
}

TEST_F(HeadroomOf, ARaisedLimitShowsWhileMachinesBoot) {
  Add("a");
  Read(16, 0);
  Grow("a", 3);
  Read(28, 12);
  EXPECT_EQ(Max("a"), 10);
}

TEST_F(HeadroomOf, MachinesThatWentShowsThoughOthersAreNew) {
  Add("a", E4(), 3);
  Read(12, 12);
  Grow("a", 3);
  for (int i = 0; i < 3; ++i) Launch("a");
  Read(0, 24);
  Change("a", [](GroupView& view) { view.target = 3; });
  Read(12, 12);
  EXPECT_EQ(Max("a"), 6);
}

TEST_F(HeadroomOf, AnotherCompartmentsLaunchIsTakenOffOnce) {
  Add("mine");
  Add("theirs", E4(), 0, "other");
  Read(16, 0);
  Grow("theirs", 3);
  // Oracle's SDK calls `used` the usage in the given compartment.
  Read(4, 0);
  EXPECT_EQ(Max("mine"), 1);
}

TEST_F(HeadroomOf, APoolInTwoDomainsStaysTheSameWhereverOciCountsAMachineFirst) {
  PoolProfile wide = E4();
  wide.launch_spec->placements.push_back({.availability_domain = kAd2});
  for (const char* domain : {kAd1, kAd2}) {
    clock_.SleepFor(absl::Hours(1));
    Add("a", wide);
    Read(12, 0, kCores, kAd1);
    Read(12, 0, kCores, kAd2);
    Grow("a", 1);
    Read(8, 4, kCores, domain);
    EXPECT_EQ(Max("a"), 6);
    Launch("a", domain);
    EXPECT_EQ(Max("a"), 6);
  }
}

TEST_F(HeadroomOf, APoolIsThatOfItsTightestLimit) {
  Add("a");
  Read(100, 0);
  Read(70, 0, kMemory);
  EXPECT_EQ(Max("a"), 2);
  EXPECT_EQ(Binding("a"), "the service limit standard-e4-memory-count in AD-1");

  PoolProfile gpus = E4();
  gpus.launch_spec->shape = {.name = "VM.GPU.A10.2",
                             .ocpus = 30,
                             .gpus = 2,
                             .quota_names = {"gpu-a10-count", "default-shape"}};
  Add("gpu", gpus);
  Read(5, 0, "gpu-a10-count");
  EXPECT_EQ(Max("gpu"), 2);
}

TEST_F(HeadroomOf, SeveralDomainsAddsUpToTheRegionalLimit) {
  PoolProfile wide = E4();
  wide.launch_spec->placements.push_back({.availability_domain = kAd2});
  wide.launch_spec->shape.quota_names = {kCores, kRegional};
  Add("a", wide);
  Read(7, 0);
  EXPECT_EQ(Max("a"), 100) << "nothing is known of the second domain";
  Read(11, 0, kCores, kAd2);
  EXPECT_EQ(Max("a"), 3) << "1 and 2, since no machine spans two domains";
  Grow("a", 2);
  EXPECT_EQ(Max("a"), 3);
  Launch("a", kAd1);
  Launch("a", kAd2);
  Read(3, 4);
  Read(7, 4, kCores, kAd2);
  EXPECT_EQ(Max("a"), 3);
  Read(0, 8, kRegional, "");
  EXPECT_EQ(Max("a"), 2);
  EXPECT_EQ(Binding("a"), "the service limit standard-a1-core-regional-count");
}

TEST_F(HeadroomOf, AnotherCompartmentFallsWithTheServiceLimitButNotWithAQuota) {
  Add("a");
  Add("open", E4(), 0, "open");
  Add("capped", E4(), 0, "capped");
  Read(40, 0);
  Record(LimitAccount{kCores, kAd1, ocisdk::CompartmentId("open")}, {40, 0});
  Record(LimitAccount{kCores, kAd1, ocisdk::CompartmentId("capped")}, {8, 0, true});
  Grow("a", 3);
  EXPECT_EQ(Max("open"), 7);
  EXPECT_EQ(Max("capped"), 2);
  EXPECT_EQ(Binding("capped"), "the quota standard-e4-core-count in AD-1");
}

TEST_F(HeadroomOf, NoneLeavesTheTargetAndTheMinimum) {
  Add("a", E4(), 3);
  Read(-8, 30);
  EXPECT_EQ(Max("a"), 3);
  Change("a", [](GroupView& view) { view.limits.min = 5; });
  EXPECT_EQ(Max("a"), 5);
  EXPECT_EQ(Grow("a", 2), "OK");
  EXPECT_NE(Grow("a", 1), "OK");
}

TEST_F(HeadroomOf, AnAllOrNothingGroupIsAllOrNothing) {
  PoolProfile whole = E4();
  whole.options.zero_or_max = true;
  Add("a", whole);
  Read(399, 0);
  EXPECT_EQ(Max("a"), 0);
  Read(400, 0);
  EXPECT_EQ(Max("a"), 100);
}

TEST_F(HeadroomOf, AnOldFigureLimitsNothing) {
  Add("a");
  Read(0, 0);
  clock_.SleepFor(absl::Minutes(2));
  EXPECT_EQ(Max("a"), 0);
  clock_.SleepFor(absl::Seconds(1));
  EXPECT_EQ(Max("a"), 100);
  EXPECT_EQ(Grow("a", 50), "OK");
}

TEST_F(HeadroomOf, ADedicatedHostOrAReservationIsNotThatOfTheLimits) {
  PoolProfile placed = E4();
  placed.launch_spec->placements[0].constrained = true;
  Add("dedicated", placed);
  placed.launch_spec->compute_cluster = true;
  Add("clustered", placed);
  placed.launch_spec->placements = {
      {.availability_domain = kAd1, .reservation = ocisdk::ReservationId("r")},
      {.availability_domain = kAd2, .reservation = ocisdk::ReservationId("r")}};
  Add("reserved", placed);
  Read(0, 0);
  EXPECT_EQ(Max("dedicated"), 100);
  EXPECT_EQ(Max("clustered"), 0);

  const ReservedAccount account{ocisdk::ReservationId("r"), "VM.Standard.E4.Flex", 4, 32};
  Record(account, {3, 0});
  EXPECT_EQ(Max("reserved"), 3) << "once, though two placements name it";
  Record(account, {.available = 3, .used = 0, .binds = false});
  EXPECT_EQ(Max("reserved"), 100) << "a default reservation overflows";
  EXPECT_EQ(CurrentOfferings().at(GroupId("reserved")).room.prepaid, 3);
}

TEST(ReservedPlaces, AreThoseOfTheShapeSizeAndFaultDomain) {
  const ocisdk::ShapeConfig size{.ocpus = 4, .memory_gb = 32};
  ocisdk::Reservation reservation{.state = "ACTIVE",
                                  .entries = {{"Flex", size, "FD-1", 3, 1},
                                              {"Flex", size, "FD-2", 10, 0},
                                              {"Flex", size, "", 100, 0},
                                              {"Flex", {.ocpus = 8, .memory_gb = 32}, "", 1000, 0},
                                              {"Fixed", size, "", 7, 2}}};
  EXPECT_EQ(BalanceOf({{}, "Flex", 4, 32}, reservation).available, 112);
  EXPECT_EQ(BalanceOf({{}, "Flex", 4, 32, {"FD-1"}}, reservation).available, 102);
  EXPECT_EQ(BalanceOf({{}, "Fixed"}, reservation).available, 5);
  reservation.state = "DELETED";
  EXPECT_EQ(BalanceOf({{}, "Fixed"}, reservation).available, 0);
}

TEST(LimitsEndpoint, IsOracles) {
  const auto endpoints =
      testing_support::Must(ocisdk::EndpointsOf({"us-ashburn-1", "oraclecloud.com"}));
  EXPECT_THAT(endpoints.limits.Url(),
              testing::StartsWith("https://limits.us-ashburn-1.oci.oraclecloud.com"));
}

}  // namespace
}  // namespace provider
