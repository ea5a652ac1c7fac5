// The work queue and the poller, with real threads.
#include "base/poller.h"
#include "tests/support/status.h"

namespace base {
namespace {

bool Await(const std::function<bool()>& done) {
  const SystemClock clock;
  for (const absl::Time end = clock.Now() + absl::Minutes(1); !done() && clock.Now() < end;)
    std::this_thread::yield();
  return done();
}

// It leaps, so that a turn is slow as soon as the queue looks again.
class LeapingClock final : public Clock {
 public:
  absl::Time Now() const override { return absl::FromUnixSeconds(++seconds_); }
  absl::Time WallNow() const override { return Now(); }
  bool SleepFor(absl::Duration) override { return true; }

 private:
  mutable std::atomic<int64_t> seconds_ = 0;
};

TEST(WorkQueueTest, JobsThatHangHoldUpOnlyTheirOwnLaneAndOnlyPastItsShare) {
  LeapingClock clock;
  std::atomic<bool> released = false;
  std::atomic<int> hanging = 0;
  std::atomic<bool> other_lane_ran = false;
  WorkQueue queue(clock);
  for (int i = 0; i < WorkQueue::kRoutineTurnsPerLane + 10; ++i) {
    queue.Add(Repeat(clock,
                     [&] {
                       ++hanging;
                       released.wait(false);
                       return absl::InfiniteDuration();
                     }),
              Lane{1});
  }
  queue.Add(Repeat(clock,
                   [&] {
                     other_lane_ran = true;
                     return absl::InfiniteDuration();
                   }),
            Lane{2});
  queue.Start();
  EXPECT_TRUE(Await([&] { return other_lane_ran && hanging >= WorkQueue::kRoutineTurnsPerLane; }));
  EXPECT_EQ(hanging, WorkQueue::kRoutineTurnsPerLane);
  released = true;
  released.notify_all();
  queue.Stop();
}

TEST(WorkQueueTest, AJobAtRestRunsOnceForEachChangeOfItsVersion) {
  LeapingClock clock;
  std::atomic<int64_t> version = 0;
  std::atomic<int> turns = 0;
  WorkQueue queue(clock);
  const auto step = [&] {
    ++turns;
    return absl::InfiniteDuration();
  };
  queue.Add(Repeat(clock, step, [&] { return version.load(); }));
  queue.Start();
  for (int expected = 1; expected < 100; ++expected) {
    ASSERT_TRUE(Await([&] { return turns == expected; }));
    ++version;
    queue.Wake();
  }
  queue.Stop();
  EXPECT_LE(turns, 100);
}

TEST(PollerTest, KeepsTheLastGoodValueThroughAFailure) {
  const SystemClock clock;
  std::atomic<bool> down = false;
  WorkQueue queue(clock);
  Poller<int, int> poller(queue, clock, [&](int key, const Polled<int>&) {
    return Shared(down ? absl::StatusOr<int>(absl::UnavailableError("down")) : 10 * key);
  });
  queue.Start();
  poller.Add(1, {.interval = absl::Hours(1)});
  poller.Add(2, {.interval = absl::Hours(1), .first_delay = absl::Hours(1)});
  EXPECT_TRUE(Await([&] { return poller.All().at(1).outcome.has_value(); }));
  EXPECT_FALSE(poller.All().at(2).outcome);
  const absl::Time asked = poller.All().at(1).asked;

  down = true;
  poller.RemoveUnless([](int key) { return key == 1; });
  poller.ReadAllAgain();
  EXPECT_TRUE(Await([&] { return poller.All().at(1).failing(); }));
  EXPECT_THAT(poller.All(), testing::ElementsAre(testing::Key(1)));
  EXPECT_THAT(poller.All().at(1).value, testing::Pointee(10));
  EXPECT_EQ(poller.All().at(1).asked, asked);
  queue.Stop();
}

}  // namespace
}  // namespace base
