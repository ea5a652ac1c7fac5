// The acceptance trial, against the simulator.
#include "tests/integration/stack.h"

namespace testing_support {
namespace {

using testing::HasSubstr;

class Acceptance : public Stack {
 protected:
  Outcome Try(int size = 0) {
    Sim("settings", R"({"launchTime":"5s"})");
    if (pool_.empty()) pool_ = AddPool("scratch", "\"size\":" + std::to_string(size), GetParam());
    return Run({pool_, "--launch-machines"}, "acceptance");
  }

  // It ends with a plain shrink, on purpose.
  void TearDown() override {}
};
FOR_BOTH_KINDS(Acceptance);

TEST_P(Acceptance, ReportsWhatOciDidAndLeavesThePoolEmpty) {
  const Outcome outcome = Try();
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(outcome.output, HasSubstr("takes the named machine and no other: yes"));
  EXPECT_THAT(outcome.output, HasSubstr("takes an unfilled slot before a machine: yes"));
  EXPECT_THAT(Machines(), testing::IsEmpty());
}

TEST_P(Acceptance, TellsAnotherOciApart) {
  Sim("settings", R"({"resizeWhileScaling":false})");
  EXPECT_THAT(Try().output, HasSubstr("before a machine: NOT SETTLED"));
  Sim("settings", R"({"resizeWhileScaling":true,"shrinkTakesSlotsFirst":false})");
  const Outcome outcome = Try();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("before a machine: NO, AGAINST"));
  EXPECT_EQ(SimSize(), 0);
}

TEST_P(Acceptance, DoesNotBlameOciForALaunchThatOvertookTheShrink) {
  Sim("faults",
      R"([{"mode":"delay","delay":"6s","operation":")" +
          std::string(GetParam() == "nodepool" ? "UpdateNodePool" : "UpdateInstancePool") + "\"}]");
  const Outcome outcome = Try();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("before a machine: NOT SETTLED"));
}

TEST_P(Acceptance, TouchesNothingWithoutConsentOrInAPoolWithMachines) {
  EXPECT_THAT(Try(1).output, HasSubstr("not empty"));
  EXPECT_EQ(Run({AddPool("empty", R"("size":0)", GetParam())}, "acceptance").status, 2);
  for (const auto& [operation, count] : SimState()["requests"].Members()) {
    EXPECT_THAT(operation, testing::ContainsRegex("^(Get|List)"));
  }
}

}  // namespace
}  // namespace testing_support
