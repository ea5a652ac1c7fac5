// The node group alone, for the cases that take minutes or need an exact order of events.
#include "provider/groups/node_group.h"

#include "absl/strings/str_cat.h"
#include "ocisdk/connection/error.h"
#include "provider/oci/outcome_of.h"
#include "tests/support/lone_group.h"
#include "tests/support/status.h"

namespace provider {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing_support::Must;
using testing_support::Text;

InstanceId Id(int n) { return InstanceId(absl::StrCat("ocid1.m", n)); }
absl::Status Busy() {
  return ocisdk::ToStatus({409, "IncorrectState", "Must be in State 'Running'"});
}

// The test edits `oci_` by hand: an accepted write changes nothing by itself.
class NodeGroupTest : public testing::TestWithParam<bool> {
 protected:
  NodeGroupTest() { Show(3, 3); }

  void Show(int size, int machines) {
    oci_.size = size;
    oci_.machines.emplace();
    for (int n = 0; n < machines; ++n) oci_.machines->push_back({.id = Id(n)});
  }

  void Starve() {
    Show(5, 3);
    oci_.phase = PoolPhase::kMoving;
    oci_.launches.failures = {{"w1", {"InternalError", "Out of host capacity."}, now_, true}};
    // Long enough for any machine that did launch to be listed.
    Run(absl::Seconds(30));
  }

  // Carries out the group's actions for that long, and returns its writes.
  std::vector<std::string> Run(absl::Duration duration) {
    std::vector<std::string> writes;
    const absl::Time end = now_ + duration;
    for (; now_ <= end; now_ = std::max(now_, std::min(group_.WriteDue(), group_.PollDue()))) {
      const std::optional<Action> action = group_.Next(now_);
      if (!action) continue;
      ++requests_;
      oci_.server_time = now_;
      if (std::holds_alternative<ReadAction>(*action)) {
        read_status_.ok() ? group_.OnRead(oci_, now_)
                          : group_.OnReadFailed(OutcomeOf(read_status_), now_);
        continue;
      }
      const Write& write = std::get<WriteAction>(*action).write;
      writes.push_back(write.removes() ? "remove " + write.instance.str()
                                       : absl::StrCat("size ", write.to));
      Outcome outcome = OutcomeOf(write_status_);
      outcome.server_time = now_;
      group_.OnWrite(outcome, now_);
    }
    now_ = end;
    return writes;
  }

  std::string Answer(const absl::StatusOr<Ticket>& ticket) {
    if (!ticket.ok()) return Text(ticket);
    writes_ = Run(absl::Milliseconds(100));
    return Text(group_.Answer(*ticket, now_));
  }

  std::vector<Deletion> FailedSlots() {
    std::vector<Deletion> slots;
    for (const InstanceView& instance : group_.Instances(now_)) {
      if (instance.error && GroupOfSlot(instance.id))
        slots.push_back({instance.id, DeleteReason::kUnregistered});
    }
    return slots;
  }

  // What the autoscaler would delete: the number of slots, and the machines.
  std::string Failed() {
    std::string failed = absl::StrCat(FailedSlots().size());
    for (const InstanceView& instance : group_.Instances(now_)) {
      if (instance.error && instance.state == InstanceView::State::kCreating &&
          !GroupOfSlot(instance.id))
        absl::StrAppend(&failed, " ", instance.id.substr(6));
    }
    return failed;
  }

  // Three older machines, of which two have no Node, and then those growths.
  void GrowWhole(std::initializer_list<int> growths) {
    group_.SetAllOrNothing(true);
    Run(absl::Minutes(1));
    group_.AskAbout({{Id(0).str(), "older"}}, now_);
    for (const int growth : growths) {
      ASSERT_EQ(Answer(group_.Increase(growth, now_)), "OK");
      oci_.size += growth;
      Run(absl::Seconds(1));
    }
  }

  void FailLaunches() {
    oci_.launches.failures = {{"w1", {"InternalError", "Out of host capacity."}, now_, true}};
    Run(absl::Seconds(10));
  }

  absl::Time now_ = absl::FromUnixSeconds(1'700'000'000);
  Observation oci_{.etag = "e"};
  absl::Status read_status_;
  absl::Status write_status_;
  int requests_ = 0;
  std::vector<std::string> writes_;
  LoneGroup group_{"run", GetParam(), {0, 20}};
};

INSTANTIATE_TEST_SUITE_P(Kinds, NodeGroupTest, testing::Bool(),
                         [](const auto& kind) { return kind.param ? "InstancePool" : "NodePool"; });

TEST_P(NodeGroupTest, KeepsTryingToShrinkAStarvedPoolForADayAndSparesALateMachine) {
  Starve();
  write_status_ = Busy();
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  EXPECT_THAT(Run(absl::Hours(23)), testing::Each("size 3"));
  EXPECT_EQ(group_.Target(), 3);
  EXPECT_THAT(FailedSlots(), IsEmpty());

  Show(5, 4);
  write_status_ = absl::OkStatus();
  EXPECT_THAT(Run(absl::Minutes(1)), ElementsAre("size 4"));
  EXPECT_EQ(group_.Target(), 4);
}

TEST_P(NodeGroupTest, FollowsOciWhenItGivesUpOnAStarvedPool) {
  Starve();
  write_status_ = Busy();
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  Show(3, 3);
  EXPECT_THAT(Run(absl::Minutes(1)), IsEmpty());
  EXPECT_EQ(group_.Target(), 3);
  EXPECT_FALSE(group_.OwesWrites());
}

TEST_P(NodeGroupTest, ALostShrinkThatMachinesOvertookIsNeitherRepeatedNorPolledInALoop) {
  Starve();
  write_status_ = absl::DeadlineExceededError("lost");
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  Show(5, 5);
  requests_ = 0;
  EXPECT_THAT(Run(absl::Minutes(5)), IsEmpty());
  EXPECT_LT(requests_, 100);
  EXPECT_EQ(group_.Target(), 5);
}

TEST_P(NodeGroupTest, AGrowthReusesSlotsThatAreStillBeingGivenUp) {
  Starve();
  write_status_ = Busy();
  const std::vector<Deletion> old_slots = FailedSlots();
  EXPECT_EQ(Answer(group_.Delete(old_slots, now_)), "OK");
  EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
  EXPECT_THAT(Run(absl::Seconds(30)), IsEmpty());
  EXPECT_EQ(group_.Target(), 5);
  ASSERT_EQ(FailedSlots().size(), 2);
  EXPECT_NE(FailedSlots()[0].what, old_slots[0].what);
  EXPECT_THAT(Answer(group_.Increase(1, now_)), HasSubstr("RESOURCE_EXHAUSTED"));
  EXPECT_EQ(group_.Target(), 5);
}

TEST_P(NodeGroupTest, SendsNoShrinkUntilTheMachinesBesideAFailureCanBeListed) {
  Run(absl::Minutes(5));
  EXPECT_EQ(Answer(group_.Increase(5, now_)), "OK");
  Show(8, 3);
  oci_.phase = PoolPhase::kMoving;
  Run(absl::Minutes(3));
  oci_.launches.failures = {{"w1", {"InternalError", "Out of host capacity."}, now_, true}};
  Run(absl::Seconds(5));
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  EXPECT_EQ(group_.Target(), 3);
  EXPECT_THAT(writes_, IsEmpty());
  EXPECT_THAT(Run(absl::Seconds(10)), IsEmpty());
  Show(8, 6);
  EXPECT_THAT(Run(absl::Seconds(19)), IsEmpty());
  EXPECT_THAT(Run(absl::Seconds(20)), ElementsAre("size 6"));
}

TEST_P(NodeGroupTest, ShrinksWithinThreeReadLagsThoughLaunchesKeepFailing) {
  Starve();
  const auto fail_for = [&](int seconds) {
    std::vector<std::string> writes;
    for (int second = 0; second < seconds; ++second) {
      oci_.launches.failures[0].time = now_;
      std::ranges::copy(Run(absl::Seconds(1)), std::back_inserter(writes));
    }
    return writes;
  };
  fail_for(600);
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  EXPECT_THAT(writes_, IsEmpty());
  EXPECT_THAT(fail_for(80), ElementsAre("size 3"));
}

TEST_P(NodeGroupTest, SendsNoShrinkWhileOciRetriesOrWithinAReadLagOfItsEnd) {
  Starve();
  const std::vector<Deletion> slots = FailedSlots();
  oci_.launches = {.landing_until = absl::InfiniteFuture()};
  EXPECT_EQ(Answer(group_.Delete(slots, now_)), "OK");
  EXPECT_EQ(group_.Target(), 3);
  EXPECT_THAT(writes_, IsEmpty());
  EXPECT_THAT(Run(absl::Hours(1)), IsEmpty());
  oci_.launches.landing_until = now_;
  EXPECT_THAT(Run(absl::Seconds(19)), IsEmpty());
  Show(5, 4);
  EXPECT_THAT(Run(absl::Seconds(70)), ElementsAre("size 4"));
}

TEST_P(NodeGroupTest, ReportsAFailureThatOciDatesJustBeforeTheGrowth) {
  Run(absl::Seconds(1));
  oci_.launches.failures = {{"w1", {"LimitExceeded", ""}, now_ - absl::Milliseconds(300), false}};
  EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
  Show(5, 3);
  Run(absl::Seconds(2));
  EXPECT_EQ(FailedSlots().size(), 2);
}

TEST_P(NodeGroupTest, DeletesAMachineThatNeverJoinedOnlyIfItAskedForAllInThePool) {
  const auto delete_first = [&] {
    Run(absl::Minutes(26));
    return Answer(group_.Delete({{Id(0), DeleteReason::kUnregistered}}, now_));
  };
  Show(0, 0);
  Run(absl::Seconds(1));
  EXPECT_EQ(Answer(group_.Increase(1, now_)), "OK");
  Show(1, 1);
  write_status_ = Busy();
  EXPECT_EQ(delete_first(), "OK");
  Show(2, 2);
  EXPECT_THAT(delete_first(), HasSubstr("did not ask for")) << "someone else uses the pool";
  EXPECT_THAT(Answer(group_.Delete({{Id(1), DeleteReason::kWholeGroup}}, now_)),
              HasSubstr("did not ask for"));
  EXPECT_FALSE(group_.OwesWrites());
}

TEST_P(NodeGroupTest, ANodeVouchesOnlyForMachinesThatWereLaunchedAlike) {
  for (Machine& machine : *oci_.machines) machine.revision = Revision::Superseded();
  oci_.machines->back().revision = RevisionOf({});
  Run(absl::Seconds(1));
  group_.AskAbout({{Id(0).str(), "node"}}, now_);
  EXPECT_THAT(Answer(group_.Delete({{Id(2), DeleteReason::kUnregistered}}, now_)),
              HasSubstr("did not ask for"));
  EXPECT_EQ(Answer(group_.Delete({{Id(1), DeleteReason::kUnregistered}}, now_)), "OK");
}

TEST_P(NodeGroupTest, AMachineThatOneReadSkipsStillCounts) {
  Starve();
  oci_.machines->pop_back();
  group_.polls().PollBy(now_);
  Run(absl::Seconds(5));
  EXPECT_EQ(Answer(group_.DecreaseTarget(-3, now_)), "OK");
  EXPECT_THAT(writes_, ElementsAre("size 3"));
}

TEST_P(NodeGroupTest, AnOwedGrowthThatNeverGoesThroughBecomesFailedSlots) {
  Run(absl::Seconds(1));
  write_status_ = Busy();
  EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
  Run(absl::Minutes(9));
  EXPECT_THAT(FailedSlots(), IsEmpty());
  Run(absl::Minutes(2));
  EXPECT_EQ(FailedSlots().size(), 2);
  EXPECT_EQ(group_.Target(), 5);
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  EXPECT_THAT(writes_, IsEmpty());
  EXPECT_EQ(group_.Target(), 3);
}

TEST_P(NodeGroupTest, GrowthsInOneLostWriteAreNotRepeatedWhenAnOutageOutlastsTheOlder) {
  Run(absl::Seconds(1));
  write_status_ = Busy();
  EXPECT_EQ(Answer(group_.Increase(1, now_)), "OK");
  Run(absl::Minutes(5));
  write_status_ = absl::DeadlineExceededError("lost");
  EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
  EXPECT_THAT(writes_, ElementsAre("size 6"));
  read_status_ = ocisdk::ToStatus({500, "InternalError"});
  Run(absl::Minutes(7));

  Show(6, 6);
  read_status_ = write_status_ = absl::OkStatus();
  EXPECT_THAT(Run(absl::Minutes(2)), IsEmpty());
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  EXPECT_THAT(writes_, IsEmpty());
  EXPECT_EQ(group_.Target(), 6);
}

TEST_P(NodeGroupTest, AnOwedRemovalThatNeverGoesThroughShowsTheMachineRunningAgain) {
  Run(absl::Seconds(1));
  write_status_ = Busy();
  EXPECT_EQ(Answer(group_.Delete({{Id(0)}}, now_)), "OK");
  EXPECT_EQ(group_.Target(), 2);
  Run(absl::Minutes(21));
  EXPECT_EQ(group_.Target(), 3);
  EXPECT_EQ(group_.Instances(now_)[0].state, InstanceView::State::kRunning);
}

TEST_P(NodeGroupTest, ARemovalThatOciAcceptsAndNeverCarriesOutIsUndone) {
  Run(absl::Seconds(1));
  EXPECT_EQ(Answer(group_.Delete({{Id(0)}}, now_)), "OK");
  EXPECT_THAT(Run(absl::Minutes(11)), IsEmpty());
  EXPECT_EQ(group_.Target(), 3);
  EXPECT_EQ(group_.Instances(now_)[0].state, InstanceView::State::kRunning);
}

TEST_P(NodeGroupTest, RepeatsALostRemovalAtOnceOnlyWithARetryToken) {
  Run(absl::Seconds(1));
  write_status_ = absl::DeadlineExceededError("lost");
  EXPECT_EQ(Answer(group_.Delete({{Id(0)}}, now_)), "OK");
  write_status_ = absl::OkStatus();
  EXPECT_EQ(Run(absl::Seconds(115)).size(), GetParam() ? 1 : 0);
  oci_.size = GetParam() ? 2 : 3;
  EXPECT_EQ(Run(absl::Seconds(15)).size(), GetParam() ? 0 : 1);
  EXPECT_EQ(group_.Target(), 2);
}

TEST_P(NodeGroupTest, ALostRemovalIsNotRepeatedWithoutATokenWhileItMayBeQueued) {
  Run(absl::Seconds(1));
  write_status_ = absl::DeadlineExceededError("lost");
  EXPECT_EQ(Answer(group_.Delete({{Id(2)}}, now_)), "OK");
  write_status_ = absl::OkStatus();
  oci_.update_queued = true;
  EXPECT_EQ(Run(absl::Minutes(5)).size(), GetParam() ? 1 : 0);
  oci_.update_queued = false;
  Show(2, 2);
  EXPECT_THAT(Run(absl::Minutes(5)), IsEmpty());
  EXPECT_EQ(group_.Target(), 2);
}

TEST_P(NodeGroupTest, AGrowthFollowsARemovalAsSoonAsTheMachinesShowIt) {
  Run(absl::Seconds(1));
  EXPECT_EQ(Answer(group_.Delete({{Id(2)}}, now_)), "OK");
  Show(2, 2);
  EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
  EXPECT_THAT(writes_, ElementsAre("size 4"));
}

TEST_P(NodeGroupTest, AStaleReadOfSomeoneElsesShrinkDoesNotPassForOurRemoval) {
  Run(absl::Seconds(1));
  EXPECT_EQ(Answer(group_.Delete({{Id(2)}}, now_)), "OK");
  // Someone set 2 just before, so the size is really 1.
  Show(2, 3);
  EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
  EXPECT_THAT(writes_, IsEmpty());
  Show(2, 1);
  EXPECT_THAT(Run(absl::Seconds(10)), IsEmpty());
  Show(1, 1);
  EXPECT_THAT(Run(absl::Seconds(20)), ElementsAre("size 3"));
}

TEST_P(NodeGroupTest, ASizeThatSomeoneRaisedJustBeforeOurRemovalIsBelievedAfterTheReadLag) {
  Run(absl::Seconds(1));
  EXPECT_EQ(Answer(group_.Delete({{Id(0)}}, now_)), "OK");
  // The read before the removal did not show yet that someone had set 4.
  Show(3, 4);
  oci_.machines->front().state = MachineState::kTerminating;
  Run(absl::Seconds(1));
  EXPECT_EQ(Answer(group_.Increase(1, now_)), "OK");
  EXPECT_THAT(Run(absl::Seconds(20)), ElementsAre("size 4"));
}

TEST_P(NodeGroupTest, ChecksTheMinimumAgainstAReadThatFollowsTheCall) {
  group_.SetLimits({3, 20});
  Show(5, 5);
  Run(absl::Seconds(1));
  oci_.size = 3;
  EXPECT_THAT(Answer(group_.Delete({{Id(3)}, {Id(4)}}, now_)), HasSubstr("size 3 less 2 is under"));
  EXPECT_THAT(writes_, IsEmpty());
  EXPECT_EQ(group_.Target(), 3);
}

TEST_P(NodeGroupTest, KeepsAsManyOwedRemovalsMachinesAsTheMinimumNeeds) {
  group_.SetLimits({3, 20});
  Show(5, 5);
  Run(absl::Seconds(1));
  write_status_ = Busy();
  EXPECT_EQ(Answer(group_.Delete({{Id(3)}, {Id(4)}}, now_)), "OK");
  oci_.size = 4;
  Run(absl::Seconds(30));
  write_status_ = absl::OkStatus();
  EXPECT_THAT(Run(absl::Seconds(30)), ElementsAre("remove ocid1.m4"));
  EXPECT_EQ(group_.Target(), 3);
}

TEST_P(NodeGroupTest, WhoeverWaitsOnAGroupThatLeavesGetsAnError) {
  Run(absl::Seconds(1));
  const Ticket growth = Must(group_.Increase(1, now_));
  const Ticket removal = Must(group_.Delete({{Id(0)}}, now_));
  group_.Leave({});
  for (const Ticket ticket : {growth, removal}) {
    EXPECT_FALSE(group_.Undecided(ticket, now_));
    EXPECT_THAT(Text(group_.Answer(ticket, now_)), HasSubstr("NOT_FOUND"));
  }
  EXPECT_THAT(Text(group_.Increase(1, now_)), HasSubstr("NOT_FOUND"));
  EXPECT_THAT(Run(absl::Minutes(1)), IsEmpty());
}

TEST_P(NodeGroupTest, ReadsThatGoBackAndForthDoNotMoveTheTarget) {
  Run(absl::Seconds(1));
  EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
  for (const int shown : {3, 3, 5, 3, 5, 3, 5}) {
    oci_.size = shown;
    Run(absl::Seconds(3));
    EXPECT_EQ(group_.Target(), 5);
  }
  Run(absl::Seconds(30));
  oci_.size = 3;
  Run(absl::Seconds(10));
  EXPECT_EQ(group_.Target(), 3) << "by now this is someone's resize";
}

TEST_P(NodeGroupTest, ComputesNoSizeWhileAnUpdateIsQueued) {
  Run(absl::Seconds(1));
  oci_.update_queued = true;
  EXPECT_EQ(Answer(group_.Increase(1, now_)), "OK");
  EXPECT_THAT(writes_, IsEmpty());
  oci_.update_queued = false;
  oci_.size = 10;
  EXPECT_THAT(Run(absl::Seconds(5)), ElementsAre("size 11"));
}

TEST_P(NodeGroupTest, SlowsDownThroughTenMinutesOfOutageAndRecovers) {
  Show(4, 3);
  Run(absl::Seconds(1));
  read_status_ = ocisdk::ToStatus({500, "InternalError"});
  Run(absl::Minutes(5));
  requests_ = 0;
  Run(absl::Minutes(5));
  EXPECT_LE(requests_, 6);
  EXPECT_EQ(group_.Target(), 4);
  read_status_ = absl::OkStatus();
  Show(7, 7);
  Run(absl::Minutes(1));
  EXPECT_EQ(group_.Target(), 7);
}

TEST_P(NodeGroupTest, AnIdlePoolIsReadNoMoreOftenInAnOutageAndAtOnceAfterIt) {
  Run(absl::Seconds(1));
  read_status_ = ocisdk::ToStatus({500, "InternalError"});
  group_.polls().SetOutage(true);
  requests_ = 0;
  Run(absl::Hours(1));
  EXPECT_THAT(requests_, testing::AllOf(testing::Ge(5), testing::Le(6)));

  Show(4, 4);
  read_status_ = absl::OkStatus();
  group_.polls().SetOutage(false);
  Run(absl::Minutes(1));
  EXPECT_EQ(group_.Target(), 4);
}

TEST_P(NodeGroupTest, AFailingListingDoesNotHoldUpAPoolThatAwaitsMachines) {
  Show(4, 3);
  group_.polls().SetOutage(true);
  Run(absl::Seconds(1));
  read_status_ = ocisdk::ToStatus({500, "InternalError"});
  Run(absl::Seconds(10));
  Show(4, 4);
  read_status_ = absl::OkStatus();
  Run(absl::Seconds(10));
  EXPECT_EQ(group_.Count(now_).running, 4);
}

TEST_P(NodeGroupTest, AnIdlePoolIsReadAboutEveryTenMinutes) {
  Run(absl::Hours(1));
  EXPECT_THAT(requests_, testing::AllOf(testing::Ge(6), testing::Le(9)));
}

TEST_P(NodeGroupTest, DoesNotBlameNewSlotsForAFailureThatReadsStillShow) {
  Starve();
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  oci_.size = 3;
  Run(absl::Seconds(30));
  EXPECT_EQ(Answer(group_.Increase(1, now_)), "OK");
  oci_.size = 4;
  Run(absl::Seconds(30));
  EXPECT_THAT(FailedSlots(), IsEmpty());
  oci_.launches.failures[0] = {"w2", {"LimitExceeded", ""}, now_, false};
  Run(absl::Seconds(5));
  EXPECT_EQ(FailedSlots().size(), 1);
}

TEST_P(NodeGroupTest, AMachineWithANodeIsNeitherFailedNorAStray) {
  for (Machine& machine : *oci_.machines) {
    machine.state = MachineState::kBooting;
    machine.error = LaunchError{"InternalError", "register timeout"};
  }
  Run(absl::Seconds(1));
  EXPECT_EQ(group_.Instances(now_)[1].error, std::nullopt) << "its Node may yet be presented";
  group_.AskAbout({{Id(0).str(), "node"}}, now_);
  Run(absl::Minutes(1));
  EXPECT_EQ(group_.Instances(now_)[0].error, std::nullopt);
  EXPECT_NE(group_.Instances(now_)[1].error, std::nullopt);
  EXPECT_THAT(Answer(group_.Delete({{Id(0), DeleteReason::kUnregistered}}, now_)),
              HasSubstr("its Node exists"));
  EXPECT_EQ(Answer(group_.Delete({{Id(1), DeleteReason::kUnregistered}}, now_)), "OK");
}

TEST_P(NodeGroupTest, AStrayWhoseNodeRegistersBeforeItsRemovalIsKept) {
  Run(absl::Seconds(1));
  group_.AskAbout({{Id(0).str(), "node"}}, now_);
  write_status_ = Busy();
  EXPECT_EQ(Answer(group_.Delete({{Id(1), DeleteReason::kUnregistered}}, now_)), "OK");
  group_.AskAbout({{Id(1).str(), "node"}}, now_);
  EXPECT_THAT(Run(absl::Minutes(1)), IsEmpty());
  EXPECT_EQ(group_.Target(), 3);
}

TEST_P(NodeGroupTest, ARemovalInFlightIsNotRetriedForAnAutoscalerThatLeft) {
  Run(absl::Seconds(1));
  const Ticket ticket = Must(group_.Delete({{Id(0)}}, now_));
  ASSERT_TRUE(std::holds_alternative<ReadAction>(group_.Next(now_).value()));
  group_.OnRead(oci_, now_);
  ASSERT_TRUE(std::holds_alternative<WriteAction>(group_.Next(now_).value()));
  EXPECT_EQ(Text(group_.Answer(ticket, now_)), "OK");
  group_.WithdrawRemovals(now_);
  group_.OnWrite(OutcomeOf(Busy()), now_);
  EXPECT_THAT(Run(absl::Minutes(1)), IsEmpty());
  EXPECT_EQ(group_.Target(), 3);
}

TEST_P(NodeGroupTest, ACallThatFailsBecauseOneRemovalWasWithdrawnRemovesNothing) {
  Run(absl::Seconds(1));
  const Ticket ticket = Must(group_.Delete({{Id(0)}, {Id(1)}}, now_));
  group_.WithdrawRemovals({Id(0)}, absl::AbortedError("withdrawn"), now_);
  EXPECT_THAT(Text(group_.Answer(ticket, now_)), HasSubstr("ABORTED"));
  EXPECT_THAT(Run(absl::Minutes(1)), IsEmpty());
  EXPECT_EQ(group_.Target(), 3);
}

TEST_P(NodeGroupTest, ARemovalInDoubtIsNotRetriedOnceItsCallHasFailed) {
  Run(absl::Seconds(1));
  write_status_ = ocisdk::ToStatus({500, "InternalError"});
  const Ticket ticket = Must(group_.Delete({{Id(0)}, {Id(1)}}, now_));
  Run(absl::Milliseconds(100));
  Starve();
  EXPECT_THAT(Text(group_.Answer(ticket, now_)), HasSubstr("UNAVAILABLE"));
  EXPECT_THAT(Run(absl::Minutes(30)), IsEmpty());
  EXPECT_EQ(group_.Target(), 5);
}

TEST_P(NodeGroupTest, AGrowthThatWaitsLongInOcisQueueIsAppliedOnce) {
  Run(absl::Seconds(1));
  for (const absl::Status& reply : {absl::OkStatus(), absl::DeadlineExceededError("lost")}) {
    const int target = oci_.size + 2;
    write_status_ = reply;
    EXPECT_EQ(Answer(group_.Increase(2, now_)), "OK");
    oci_.update_queued = true;
    EXPECT_THAT(Run(absl::Minutes(8)), IsEmpty());
    EXPECT_EQ(group_.Target(), target);
    oci_.update_queued = false;
    Show(target, target);
    EXPECT_THAT(Run(absl::Minutes(5)), IsEmpty());
    EXPECT_EQ(group_.Target(), target);
  }
}

TEST_P(NodeGroupTest, InAPoolThatMayBeAnotherClustersOnlySlotsAreDeleted) {
  oci_.machines->back().state = MachineState::kBooting;
  oci_.size = 4;
  Run(absl::Minutes(1));
  const Deletion slot{group_.Instances(now_).back().id, DeleteReason::kUnregistered};
  EXPECT_THAT(Answer(group_.Delete({{Id(2), DeleteReason::kUnregistered}, slot}, now_)),
              HasSubstr("none matches a Node"));
  EXPECT_THAT(Run(absl::Seconds(1)), ElementsAre("size 3"));
}

TEST_P(NodeGroupTest, AMachineThatReplacesAnotherClustersIsNotDeletedAfterAGrowthOfOurs) {
  ASSERT_EQ(Answer(group_.Increase(1, now_)), "OK");
  Show(4, 6);
  for (const int n : {0, 1, 2}) oci_.machines->at(n).state = MachineState::kTerminated;
  Run(absl::Minutes(5));
  EXPECT_THAT(Answer(group_.Delete({{Id(3), DeleteReason::kUnregistered}}, now_)),
              HasSubstr("none matches a Node"));
}

TEST(LaunchErrorTest, IsOutOfResourcesByCodeOrMessageInAnyCase) {
  for (const char* text :
       {"Out of host capacity.", "OUT OF HOST CAPACITY", "OutOfCapacity", "limitexceeded",
        "ServiceLimit", "QUOTAEXCEEDED",
        "The following service limits were exceeded: a1-core-count",
        "The following compartment quotas were exceeded: a1-core-regional-count"}) {
    EXPECT_TRUE((LaunchError{text, "x"}.IsOutOfResources())) << text;
    EXPECT_TRUE((LaunchError{"InternalError", text}.IsOutOfResources())) << text;
  }
  for (const char* text : {"InvalidParameter", "1 nodes(s) register timeout.", "PostLaunchFailure",
                           "User-rate limit exceeded."}) {
    EXPECT_FALSE((LaunchError{text, text}.IsOutOfResources())) << text;
  }
}

class Succession : public testing::Test {
 protected:
  Succession() { Poll(last_); }
  void Poll(NodeGroup& group) {
    EXPECT_EQ(std::get<ReadAction>(group.Next(now_).value()).purpose, ReadFor::kPoll);
    group.OnRead(
        {.size = 1,
         .etag = "e",
         .machines = std::vector<Machine>{{.id = machine_, .state = MachineState::kRunning}}},
        now_);
  }
  Ticket Delete() { return last_.Delete({{machine_, DeleteReason::kScaleDown}}, now_).value(); }
  void HandOver() {
    last_.Leave({.pool = true});
    next_.TakeOver(last_, {.pool = true}, now_);
  }

  const absl::Time now_ = absl::UnixEpoch();
  const InstanceId machine_{"a"};
  const NodeGroup::Options options_{
      .nodes = [](const auto&, absl::Time) { return NodeEvidence(); }};
  NodeGroup last_{options_, {0, 5}};
  NodeGroup next_{options_, {0, 5}};
};

TEST_F(Succession, AnInheritedDeletionWaitsForTheSuccessorsSettings) {
  const Ticket ticket = Delete();
  HandOver();
  EXPECT_TRUE(last_.Answer(ticket, now_).ok());
  EXPECT_EQ(next_.WriteDue(), absl::InfiniteFuture());
  Poll(next_);
  EXPECT_LE(next_.WriteDue(), now_);
  EXPECT_EQ(next_.Target(), 0);
}

TEST_F(Succession, AWriteInFlightIsLookedForAsOftenAsBefore) {
  Delete();
  ASSERT_TRUE(std::holds_alternative<WriteAction>(last_.Next(now_).value()));
  HandOver();
  Poll(next_);
  EXPECT_EQ(next_.WriteDue(), absl::InfiniteFuture());
  EXPECT_EQ(next_.PollDue(), now_ + absl::Seconds(1));
}

TEST_P(NodeGroupTest, GivesAShortDeliveryBackWithTheShrinkFirst) {
  GrowWhole({4});
  Show(7, 5);
  Run(absl::Seconds(10));
  EXPECT_EQ(Failed(), "0");
  FailLaunches();
  EXPECT_EQ(Failed(), "2 m3 m4");

  std::vector<Deletion> named = FailedSlots();
  for (const int n : {3, 4}) named.push_back({Id(n), DeleteReason::kUnregistered});
  EXPECT_EQ(Answer(group_.Delete(named, now_)), "OK");
  EXPECT_EQ(group_.Target(), 3);
  EXPECT_THAT(Run(absl::Minutes(1)), ElementsAre("size 5", "remove ocid1.m3", "remove ocid1.m4"));
}

TEST_P(NodeGroupTest, GivesBackNeitherAWholeGrowthNorAMachineWithANode) {
  GrowWhole({2, 4});
  Show(9, 7);
  FailLaunches();
  EXPECT_EQ(Failed(), "2 m5 m6");
  group_.AskAbout({{Id(5).str(), "joined"}}, now_);
  EXPECT_EQ(Failed(), "2 m6");
  EXPECT_THAT(Answer(group_.Delete({{Id(5), DeleteReason::kUnregistered}}, now_)),
              HasSubstr("its Node exists"));
  Run(absl::Minutes(20));
  EXPECT_EQ(Failed(), "2 m6") << "though its Node is no longer asked about";
  group_.SetAllOrNothing(false);
  EXPECT_EQ(Failed(), "2");
}

TEST_P(NodeGroupTest, GivesBackAMachineThatLandsAfterItsSlotWasGivenUp) {
  GrowWhole({3});
  FailLaunches();
  EXPECT_EQ(Answer(group_.Delete(FailedSlots(), now_)), "OK");
  Show(6, 4);
  Run(absl::Seconds(10));
  EXPECT_EQ(Failed(), "0 m3");
}

TEST_P(NodeGroupTest, ADeliveryFallsShortIfAMachineCannotBootOrDiesAndIsNotReplaced) {
  GrowWhole({3});
  Show(6, 5);
  oci_.machines->back().state = MachineState::kBooting;
  Run(absl::Seconds(10));
  oci_.machines->back().error = LaunchError{"NodeRegisterTimeout", "no"};
  Run(absl::Seconds(10));
  EXPECT_EQ(Failed(), "1 m3 m4");

  Show(3, 3);
  Run(absl::Minutes(20));
  GrowWhole({2});
  for (const int n : {7, 8}) oci_.machines->push_back({Id(n), "", MachineState::kBooting});
  Run(absl::Seconds(10));
  oci_.machines->back().state = MachineState::kTerminated;
  Run(absl::Seconds(10));
  FailLaunches();
  EXPECT_EQ(Failed(), "1 m7");
}

TEST_P(NodeGroupTest, AFailedRefillGivesNothingBack) {
  GrowWhole({2});
  Show(5, 5);
  Run(absl::Minutes(1));
  oci_.machines->back().state = MachineState::kTerminated;
  Run(absl::Minutes(11));
  FailLaunches();
  EXPECT_EQ(Failed(), "1");
}

TEST_P(NodeGroupTest, AfterARestartGivesBackOnlyWhatStillBoots) {
  group_.SetAllOrNothing(true);
  Show(7, 5);
  for (const int n : {3, 4}) oci_.machines->at(n).state = MachineState::kBooting;
  FailLaunches();
  EXPECT_EQ(Failed(), "2") << "their Nodes may be yet to be asked about";
  Run(absl::Seconds(30));
  EXPECT_EQ(Failed(), "2") << "the pool may be another cluster's";
  group_.AskAbout({{Id(0).str(), "older"}}, now_);
  EXPECT_EQ(Failed(), "2 m3 m4");
}

TEST_P(NodeGroupTest, AfterARestartAnOldMachineThatIsListedLateIsNoPartOfAGrowth) {
  group_.SetAllOrNothing(true);
  Show(7, 3);
  Run(absl::Seconds(1));
  Show(7, 6);
  oci_.machines->at(4).created = now_ - absl::Hours(1);
  oci_.machines->at(5).state = MachineState::kBooting;
  Run(absl::Seconds(40));
  group_.AskAbout({{Id(0).str(), "older"}}, now_);
  FailLaunches();
  EXPECT_EQ(Failed(), "1 m5");
}

TEST_P(NodeGroupTest, AfterARestartAnUndatedMachineThatIsListedLateIsNoPartOfANewGrowth) {
  group_.SetAllOrNothing(true);
  Show(4, 3);
  Run(absl::Seconds(1));
  ASSERT_EQ(Answer(group_.Increase(2, now_)), "OK");
  Show(6, 5);
  oci_.machines->at(3).state = MachineState::kBooting;
  Run(absl::Seconds(40));
  group_.AskAbout({{Id(0).str(), "older"}}, now_);
  FailLaunches();
  EXPECT_EQ(Failed(), "1 m3");
}

TEST_P(NodeGroupTest, AfterARestartAnOldMachineThatIsListedAfterANewOneIsNotGivenBack) {
  group_.SetAllOrNothing(true);
  Show(4, 3);
  Run(absl::Seconds(1));
  ASSERT_EQ(Answer(group_.Increase(2, now_)), "OK");
  for (const int listed : {4, 5}) {
    Show(6, listed);
    oci_.machines->at(3).state = MachineState::kBooting;
    Run(absl::Seconds(20));
  }
  group_.AskAbout({{Id(0).str(), "older"}}, now_);
  FailLaunches();
  EXPECT_EQ(Failed(), "1") << "m3 is taken for the last process's, and m4 may be old";
}

TEST_P(NodeGroupTest, AnOldMachineThatIsListedLateKeepsNoNewOneFromBeingGivenBack) {
  Show(4, 3);
  Run(absl::Seconds(1));
  group_.SetAllOrNothing(true);
  ASSERT_EQ(Answer(group_.Increase(2, now_)), "OK");
  Show(6, 5);
  oci_.machines->at(3).state = MachineState::kBooting;
  Run(absl::Seconds(40));
  group_.AskAbout({{Id(0).str(), "older"}}, now_);
  FailLaunches();
  EXPECT_EQ(Failed(), "1 m3");
}

TEST_P(NodeGroupTest, AnOldMachineThatIsListedAsANewOneDiesIsNoPartOfItsDelivery) {
  GrowWhole({2});
  Show(5, 4);
  oci_.machines->back().state = MachineState::kBooting;
  Run(absl::Seconds(10));
  Show(5, 5);
  oci_.machines->at(3).state = MachineState::kTerminated;
  oci_.machines->at(4).created = now_ - absl::Hours(1);
  Run(absl::Seconds(10));
  FailLaunches();
  EXPECT_EQ(Failed(), "1");
}

TEST_P(NodeGroupTest, AMachineThatTakesADeadOnesPlaceIsPartOfItsDelivery) {
  GrowWhole({2});
  Show(5, 4);
  oci_.machines->back().state = MachineState::kBooting;
  Run(absl::Seconds(10));
  Show(5, 5);
  oci_.machines->at(3).state = MachineState::kTerminated;
  Run(absl::Seconds(10));
  FailLaunches();
  EXPECT_EQ(Failed(), "1 m4");
}

TEST_P(NodeGroupTest, AStandbyGivesBackTheLastLeadersShortDelivery) {
  GrowWhole({});
  Show(6, 5);
  for (const int n : {3, 4}) oci_.machines->at(n).state = MachineState::kBooting;
  Run(absl::Minutes(11));
  group_.AdoptGrowth();
  FailLaunches();
  EXPECT_EQ(Failed(), "1 m3 m4");
}

TEST_P(NodeGroupTest, AShortDeliveryWaitsForAShrinkOnlyTwoMinutes) {
  GrowWhole({2});
  Show(5, 4);
  oci_.launches.landing_until = absl::InfiniteFuture();
  FailLaunches();
  std::vector<Deletion> named = FailedSlots();
  named.push_back({Id(3), DeleteReason::kUnregistered});
  EXPECT_EQ(Answer(group_.Delete(named, now_)), "OK");
  EXPECT_THAT(Run(absl::Seconds(115)), IsEmpty());
  EXPECT_THAT(Run(absl::Seconds(10)), ElementsAre("remove ocid1.m3"));
}

}  // namespace
}  // namespace provider
