// The user's limits in CPUs, memory, GPUs and money.
#include "tests/unit/offering_fixture.h"

namespace provider {
namespace {

using testing::HasSubstr;
using testing_support::Must;
using testing_support::Text;

class Allowances : public OfferingFixture {
 protected:
  Allowances() {
    AddOf("small", {2, 8, 0, 0.1}, 2);
    AddOf("gpu", {30, 240, 1, 2}, 1);
  }
  void AddOf(const std::string& name, const Usage& usage, int size) {
    PoolProfile profile = E4();
    profile.usage = usage;
    Add(name, profile, size);
  }
  void Limit(double Usage::* amount, double most) {
    UserLimits limits;
    limits.overall.*amount = most;
    book_.SetLimits(limits);
  }
  int MaxOf(const char* name) {
    planner_.OnRefresh();
    return planner_.Current()->groups.at(GroupId(name)).max.value;
  }

  Admission admission_{snapshot_, book_, false};
};

TEST_F(Allowances, LowerEachMaximumToWhatIsLeftButNeverBelowTheTarget) {
  for (const auto& [amount, most, small, gpu] : {std::tuple(&Usage::cpu, 64.0, 17, 2),
                                                 {&Usage::memory_gb, 280, 5, 1},
                                                 {&Usage::gpus, 3, 100, 3},
                                                 {&Usage::hourly_price, 2.5, 5, 1},
                                                 {&Usage::hourly_price, 0, 2, 1}}) {
    Limit(amount, most);
    EXPECT_EQ(MaxOf("small"), small) << most;
    EXPECT_EQ(MaxOf("gpu"), gpu) << most;
  }
}

TEST_F(Allowances, TwoGrowthsAtOnceDoNotBothHaveTheRoom) {
  Limit(&Usage::hourly_price, 4.25);
  const Admission::Reservation first = Must(admission_.Reserve(GroupId("gpu"), 1));
  EXPECT_THAT(Text(admission_.Reserve(GroupId("small"), 1).status()),
              HasSubstr("the limit pricePerHour: 4.25 on all pools leaves room for 0 more"));
}

TEST_F(Allowances, CountAMachineAtItsOwnSizeAndUntilOciAcceptsItsRemoval) {
  Limit(&Usage::cpu, 64);
  Change("small", [](GroupView& view) { view.owed_decrease = 5; });
  EXPECT_EQ(MaxOf("small"), 12);
  Change("gpu", [](GroupView& view) {
    const auto profile = std::make_shared<PoolProfile>(*view.profile);
    profile->revision = Revision::Of("new");
    view.profile = profile;
    view.machines = std::make_shared<std::vector<MachineView>>(
        1, MachineView{.revision = Revision::Of("old"), .type = MachineType{{.vcpus = 48}}});
  });
  EXPECT_EQ(MaxOf("small"), 3);
}

TEST_F(Allowances, OfAFamilyBindOnlyItsMembers) {
  Change("small", [](GroupView& view) { view.family = "shop"; });
  book_.SetLimits({.by_family = {{"shop", {10, kUnbounded, kUnbounded, kUnbounded}}}});
  const Offerings offerings = CurrentOfferings();
  EXPECT_EQ(offerings.at(GroupId("small")).allowed.machines, 3);
  EXPECT_EQ(offerings.at(GroupId("small")).allowed.by, "the limit cpu: 10 of the family shop");
  EXPECT_EQ(MaxOf("gpu"), 100);
}

TEST_F(Allowances, OfMoneyStopAPoolWithoutAPrice) {
  AddOf("unpriced", {2, 8, 0, kUnbounded}, 1);
  Limit(&Usage::hourly_price, 100);
  EXPECT_EQ(MaxOf("unpriced"), 1);
  EXPECT_EQ(MaxOf("gpu"), 49);
}

}  // namespace
}  // namespace provider
