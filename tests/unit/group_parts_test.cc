// Each part of a node group alone.
#include "provider/fleet/event_summary.h"
#include "provider/groups/node_group.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing_support::Text;

absl::Time At(double seconds) { return absl::UnixEpoch() + absl::Seconds(seconds); }
Outcome Failed(Outcome::Kind kind) { return {kind, absl::UnknownError("failed")}; }

Observation PoolOf(int size, int machines) {
  Observation pool{.size = size, .machines = std::vector<Machine>()};
  for (int n = 0; n < machines; ++n) pool.machines->push_back({InstanceId(std::to_string(n))});
  return pool;
}

void TakeRead(ObservedPool& pool, const Observation& observation, absl::Time now) {
  pool.ReadSize(observation, now);
  pool.ReadMachines(observation, now);
  pool.EndRead(observation);
}

TEST(RequestQueueTest, ARefusalIsAnErrorForACallerWhoWaitsAndLostGrowthForOneWhoLeft) {
  RequestQueue queue;
  const Ticket waiting = queue.Open();
  const Ticket answered = queue.Open();
  queue.AddGrowth(waiting, 2, At(0));
  queue.AddGrowth(answered, 3, At(0));
  EXPECT_EQ(Text(queue.Close(answered)), "OK");
  EXPECT_TRUE(queue.Undecided(waiting, RequestQueue::kAll));

  EXPECT_EQ(queue.Refuse(waiting, absl::NotFoundError("no")).lost_growth, 0);
  EXPECT_EQ(Text(queue.Close(waiting)), "NOT_FOUND: no");
  EXPECT_EQ(queue.Refuse(answered, absl::NotFoundError("no")).lost_growth, 3);
  EXPECT_FALSE(queue.WantsResize());
}

TEST(RequestQueueTest, WhatIsAskedDuringAWriteIsNoPartOfIt) {
  RequestQueue queue;
  const Ticket first = queue.Open();
  queue.AddGrowth(first, 2, At(0));
  queue.MarkResizeSent(0);
  const Ticket second = queue.Open();
  queue.AddGrowth(second, 1, At(60));
  EXPECT_THAT(queue.Tickets(RequestQueue::kAll, true), ElementsAre(first));
  EXPECT_THAT(queue.Tickets(RequestQueue::kAll, false, At(659)), IsEmpty());
  EXPECT_THAT(queue.Tickets(RequestQueue::kAll, false, At(660)), ElementsAre(second));
  EXPECT_EQ(queue.CommitSent(At(61)), 2);
  EXPECT_EQ(queue.OwedGrowth(), 1);
}

TEST(RequestQueueTest, ARemovalThatIsWithdrawnInFlightStaysUntilItsWriteHasFailed) {
  RequestQueue queue;
  const Ticket ticket = queue.Open();
  for (const char* id : {"a", "b"})
    queue.AddRemoval(ticket, InstanceId(id), DeleteReason::kScaleDown, true, At(0));
  queue.MarkRemovalSent();
  EXPECT_EQ(queue.WithdrawRemovals([](const auto&) { return absl::AbortedError("no"); }).size(), 2);
  EXPECT_TRUE(queue.Removes(InstanceId("a")));
  EXPECT_FALSE(queue.Removes(InstanceId("b")));
  queue.RequeueSent();
  EXPECT_THAT(queue.removals(), IsEmpty());
  EXPECT_EQ(Text(queue.Close(ticket)), "ABORTED: no");
}

TEST(PendingWriteTest, AfterALostReplyOnlyASuccessOrTimeEndsTheDoubt) {
  PendingWrite write("run", false, {});
  write.Begin({}, 3, 5);
  EXPECT_EQ(write.OnReply(Failed(Outcome::Kind::kBusy), At(0)), PendingWrite::Verdict::kNotApplied);
  EXPECT_EQ(write.OnReply(Failed(Outcome::Kind::kUnknown), At(0)), PendingWrite::Verdict::kInDoubt);
  EXPECT_EQ(write.OnReply(Failed(Outcome::Kind::kStale), At(1)), PendingWrite::Verdict::kInDoubt);
  EXPECT_TRUE(write.repeatable());
  EXPECT_EQ(write.OnReply(Failed(Outcome::Kind::kRefused), At(2)), PendingWrite::Verdict::kInDoubt);
  EXPECT_FALSE(write.repeatable());
  EXPECT_FALSE(write.DoubtIsOver(At(119)));
  EXPECT_TRUE(write.DoubtIsOver(At(120)));
  write.OnStillQueued(At(100));
  EXPECT_FALSE(write.DoubtIsOver(At(219)));
  EXPECT_EQ(write.OnReply({}, At(3)), PendingWrite::Verdict::kApplied);
}

TEST(PendingWriteTest, ALostRemovalIsRepeatableOnlyWithATokenAndEachWriteHasItsOwn) {
  for (const bool tokens : {false, true}) {
    PendingWrite write("run", tokens, {});
    write.Begin(InstanceId("a"), 3, 2);
    write.OnReply(Failed(Outcome::Kind::kUnknown), At(0));
    EXPECT_EQ(write.repeatable(), tokens);
    const std::string token = write.End().retry_token;
    write.Begin(InstanceId("a"), 3, 2);
    EXPECT_NE(write.get()->retry_token, token);
    EXPECT_FALSE(write.DoubtIsOver(At(1000)));
  }
}

TEST(ObservedPoolTest, TheLowestSafeSizeIsTheMachinesOnceTheListCanBeTrusted) {
  ObservedPool pool({});
  TakeRead(pool, PoolOf(8, 3), At(0));
  EXPECT_EQ(pool.LowestSafeSize(At(19)), 8) << "an earlier process may have just grown it";
  EXPECT_EQ(pool.LowestSafeSize(At(20)), 3);

  TakeRead(pool, PoolOf(8, 4), At(100));
  EXPECT_EQ(pool.LowestSafeSize(At(119)), 8) << "a machine arrived";
  EXPECT_EQ(pool.LowestSafeSize(At(120)), 4);

  Observation preempted = PoolOf(8, 4);
  preempted.machines->back().state = MachineState::kTerminating;
  TakeRead(pool, preempted, At(200));
  EXPECT_EQ(pool.LowestSafeSize(At(219)), 8) << "a machine may be replaced";
  EXPECT_EQ(pool.LowestSafeSize(At(220)), 3);

  TakeRead(pool, PoolOf(2, 3), At(300));
  EXPECT_EQ(pool.LowestSafeSize(At(400)), 2) << "it never raises a size";
}

TEST(LaunchWindowTest, StaysOpenWhileOciScalesWithoutAWordAndAfterItStops) {
  LaunchWindow window({});
  window.OnGrowth(At(0));
  window.OnPhase(PoolPhase::kMoving, At(1));
  EXPECT_EQ(window.closes(), At(120));
  window.OnLaunches({{{.id = "w", .time = At(5)}}}, At(6), At(6));
  EXPECT_EQ(window.closes(), At(26));
  window.OnLaunches({{{.id = "w", .time = At(5)}}}, At(30), At(30));
  EXPECT_EQ(window.closes(), At(26)) << "that failure is not new";
  window.OnPhase(PoolPhase::kSteady, At(500));
  EXPECT_EQ(window.closes(), At(520));
}

TEST(LaunchWindowTest, AFailureFromBeforeAGrowthDoesNotAnswerIt) {
  LaunchWindow window({});
  window.OnGrowth(At(0));
  window.OnPhase(PoolPhase::kMoving, At(1));
  // OCI's clock is a day ahead, and the failure is an hour old.
  window.OnLaunches({{{.id = "old", .time = At(82'800)}}}, At(86'401), At(1));
  EXPECT_EQ(window.closes(), At(120));
  window.OnLaunches({{{.id = "new", .time = At(86'405)}}}, At(86'406), At(6));
  EXPECT_EQ(window.closes(), At(26));
}

TEST(SlotsTest, FailedOnesAreGivenUpFirstAndFilledLast) {
  Slots slots(GroupId("g"), "run", {});
  slots.Fit(2, 0, At(0));
  slots.Fit(5, 0, At(10));
  slots.OnFailures({{"w", {"OutOfCapacity", ""}, At(5)}}, At(11));
  const auto failed = [](const std::vector<Slot>& list) {
    return std::ranges::count_if(list, [](const Slot& slot) { return slot.error.has_value(); });
  };
  EXPECT_EQ(failed(slots.all()), 2) << "the others were opened after it";
  slots.Fit(4, 0, At(12));
  EXPECT_EQ(failed(slots.all()), 2);

  slots.AddLost(1, {"Refused", ""}, At(12));
  const std::vector<Slot> taken = slots.TakeAtMost(3);
  EXPECT_EQ(taken.size(), 2) << "a lost slot needs no shrink";
  EXPECT_EQ(failed(taken), 2);
  EXPECT_EQ(slots.WithLost().size(), 2);
  EXPECT_EQ(GroupOfSlot(taken[0].id), GroupId("g"));
}

TEST(PollScheduleTest, SlowsDownAsAPoolStaysQuiet) {
  PollSchedule polls(GroupId("g"), {});
  const auto pause = [&](PollSchedule::Activity activity, int quiet_seconds) {
    polls.OnPolled(activity, At(quiet_seconds));
    return absl::ToDoubleSeconds(polls.Due() - At(quiet_seconds));
  };
  polls.OnChange(At(0));
  EXPECT_EQ(pause(PollSchedule::Activity::kAwaited, 1), 1);
  EXPECT_EQ(pause(PollSchedule::Activity::kAwaited, 600), 5);
  EXPECT_EQ(pause(PollSchedule::Activity::kAwaited, 1200), 30);
  EXPECT_EQ(pause(PollSchedule::Activity::kMoving, 600), 30);
  EXPECT_THAT(pause(PollSchedule::Activity::kIdle, 600),
              testing::AllOf(testing::Ge(450), testing::Le(600)));
  polls.PollBy(At(601));
  EXPECT_EQ(polls.Due(), At(601));
}

TEST(PollScheduleTest, SpreadsIdlePoolsOnceAndThenReadsEachEveryTenMinutes) {
  std::set<absl::Time> first_polls;
  for (const char* group : {"a", "b", "c"}) {
    PollSchedule polls(GroupId(group), {});
    const auto pause_after = [&](absl::Time now) {
      polls.OnPolled(PollSchedule::Activity::kIdle, now);
      return polls.Due() - now;
    };
    const absl::Duration first = pause_after(At(0));
    first_polls.insert(polls.Due());
    EXPECT_EQ(pause_after(polls.Due()), absl::Minutes(10));
    EXPECT_EQ(pause_after(polls.Due() + absl::Seconds(1)), absl::Minutes(10));
    EXPECT_EQ(pause_after(At(2000)), first) << "a stall ends for all at once";
    polls.OnPollFailed(polls.Due());
    EXPECT_EQ(pause_after(At(3000)), first) << "and so does an outage";
  }
  EXPECT_EQ(first_polls.size(), 3);
}

TEST(ReadFreshnessTest, AReadServesOneResizeAndOnlyRemovalsAskedBeforeItBegan) {
  ReadFreshness reads;
  reads.Begin(ReadFor::kShrink, At(10));
  reads.OnSuccess(true, At(12));
  EXPECT_EQ(reads.TakeForResize(At(12)).value().began, At(10));
  EXPECT_FALSE(reads.TakeForResize(At(12)));
  EXPECT_TRUE(reads.ServesRemoval(At(9), At(17)));
  EXPECT_FALSE(reads.ServesRemoval(At(9), At(18)));
  EXPECT_FALSE(reads.ServesRemoval(At(11), At(12)));

  reads.Begin(ReadFor::kGrowth, At(20));
  reads.OnSuccess(false, At(20));
  EXPECT_FALSE(reads.TakeForResize(At(21)));
}

TEST(EventSummaryTest, CountsAndRemembersTheLastFailure) {
  EventSummary summary;
  const event::WriteFailed busy{.outcome = Failed(Outcome::Kind::kBusy)};
  EXPECT_EQ(SeverityOf(busy), base::Severity::kWarning);
  EXPECT_TRUE(summary.Add(busy, At(1)));
  EXPECT_FALSE(summary.Add(busy, At(2)));
  EXPECT_FALSE(summary.Add(event::ReadSucceeded{}, At(3)));
  EXPECT_TRUE(summary.write_failure->lasting);
  EXPECT_TRUE(summary.Add(event::WriteApplied{}, At(4)));
  EXPECT_FALSE(summary.write_failure->lasting);
  EXPECT_EQ(summary.write_failure->when, At(2));

  summary.Add(event::SizeChanged{.by_someone_else = true}, At(5));
  summary.Add(event::SizeChanged{.by_someone_else = false}, At(5));
  EXPECT_EQ(summary.outside_resizes, 1);
}

}  // namespace
}  // namespace provider
