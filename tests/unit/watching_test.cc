// What watches the process: the liveness probe, the first sync, and the watch on a silent
// autoscaler.
#include "provider/fleet/first_sync.h"
#include "provider/fleet/silence_watch.h"
#include "provider/monitoring/pages.h"
#include "tests/support/fake_clock.h"
#include "tests/support/status.h"

namespace provider {
namespace {

TEST(Liveness, OutlastsTheSlowestTurnAndFailsWhenStuck) {
  const Metrics metrics;
  absl::Duration stalled = absl::Seconds(60);
  const Pages pages = MonitoringPages(metrics, {.stalled_for = [&] { return stalled; }});
  EXPECT_EQ(pages.at("/healthz")(false).status, 200);
  stalled = absl::Minutes(3);
  EXPECT_EQ(pages.at("/healthz")(false).status, 503);
}

TEST(FirstSyncTest, WaitsWhilePoolsKeepLoadingButNotForOneThatHangs) {
  testing_support::FakeClock clock;
  FirstSync sync(clock);
  const auto done_after = [&](const std::multiset<SyncState>& loads, int seconds) {
    sync.Report(loads);
    clock.SleepFor(absl::Seconds(seconds));
    if (sync.NextDue().urgent <= clock.Now()) sync.RunTurn();
    return sync.done();
  };
  using enum SyncState;
  EXPECT_FALSE(done_after({kUntried, kUntried, kUnreachable}, 100)) << "nothing is known yet";
  EXPECT_FALSE(done_after({kUntried, kUntried, kLoaded}, 4));
  EXPECT_FALSE(done_after({kUntried, kLoaded, kLoaded}, 4));
  EXPECT_TRUE(done_after({kUntried, kLoaded, kLoaded}, 1));
}

TEST(FirstSyncTest, WaitsBrieflyForTheLimitsAndTheNodes) {
  using enum FirstSync::Extra;
  testing_support::FakeClock clock;
  for (const bool nodes_come : {true, false}) {
    FirstSync sync(clock, {kLimits, kNodes});
    sync.Report({SyncState::kLoaded});
    sync.Tried(kLimits);
    EXPECT_FALSE(sync.done());
    if (nodes_come) sync.Tried(kNodes);
    EXPECT_EQ(sync.done(), nodes_come);
    clock.SleepFor(absl::Seconds(2));
    sync.RunTurn();
    EXPECT_TRUE(sync.done());
  }
}

TEST(SilenceWatch, ByDefaultWaitsForThreeLoopsAndAtLeastHalfAMinute) {
  testing_support::FakeClock clock;
  SilenceWatch watch(std::nullopt, clock, [] {});
  const auto limit_after_a_loop_of = [&](int seconds) {
    clock.SleepFor(absl::Seconds(seconds));
    watch.OnLoop();
    watch.Heard();
    return absl::ToInt64Seconds(watch.NextDue().urgent - clock.Now());
  };
  EXPECT_EQ(limit_after_a_loop_of(600), 30);
  EXPECT_EQ(limit_after_a_loop_of(60), 30);
  EXPECT_EQ(limit_after_a_loop_of(60), 180);
  EXPECT_EQ(limit_after_a_loop_of(3600), 180);
  EXPECT_EQ(limit_after_a_loop_of(1), 30);
}

TEST(SilenceWatch, FiresOncePerSilenceAndNeverBetweenLoops) {
  testing_support::FakeClock clock;
  int fired = 0;
  SilenceWatch watch(absl::Seconds(20), clock, [&] { ++fired; });
  const auto pass = [&](int seconds) {
    for (int i = 0; i < seconds; ++i) {
      clock.SleepFor(absl::Seconds(1));
      if (watch.NextDue().urgent <= clock.Now()) watch.RunTurn();
    }
  };
  for (int loop = 0; loop < 10; ++loop) {
    pass(19);
    watch.Heard();
  }
  pass(19);
  EXPECT_EQ(fired, 0);
  pass(1);
  EXPECT_EQ(fired, 1);
  pass(95);
  EXPECT_EQ(fired, 1);
  watch.Heard();
  pass(20);
  EXPECT_EQ(fired, 2);
}

}  // namespace
}  // namespace provider
