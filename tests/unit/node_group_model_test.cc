// Random histories of one node group against the model cloud and cluster. MODEL_HISTORIES sets how
// many, and MODEL_SEED the first seed; a failure prints its seed and its history.
#include <gtest/gtest.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/files.h"
#include "ocisdk/connection/connection.h"
#include "provider/config/settings.h"
#include "provider/fleet/silence_watch.h"
#include "provider/oci/outcome_of.h"
#include "tests/support/fake_clock.h"
#include "tests/unit/model_cluster.h"

namespace provider {
namespace {

bool Boots(const Observation& seen) {
  return seen.machines &&
         std::ranges::count(*seen.machines, MachineState::kBooting, &Machine::state) > 0;
}

class History {
 public:
  History(uint64_t seed, bool traced) : dice_(seed), traced_(traced) { Restart(); }

  // Empty if every invariant held.
  std::string Play() {
    for (int step = 0; step < 150 && cloud_.violation.empty(); ++step) {
      RandomEvent();
      CheckView();
    }
    if (cloud_.violation.empty()) Calm();
    return cloud_.violation.empty() ? "" : cloud_.violation + trace_;
  }

  int given_back = 0;

 private:
  template <typename... Parts>
  void Trace(const Parts&... parts) {
    if (!traced_) return;
    absl::StrAppend(&trace_, "\n", absl::ToUnixMillis(now_), " size ", cloud_.size(), " target ",
                    group_ ? group_->Target() : 0, ": ", parts...);
  }

  void Restart() {
    Trace("restart");
    // A new process cannot know of a write that no read shows yet: docs/failure-handling.md.
    cloud_.Drain(now_);
    const bool hidden =
        !cloud_.reading.removal_rotates_etag || cloud_.reading.repeated_removal_counts;
    now_ += absl::Seconds(hidden ? cloud_.reading.lag_seconds : 0);
    group_.emplace(absl::StrCat("run", ++runs_), cloud_.reading.retry_tokens, SizeRange{min_, 12});
    group_->SetAllOrNothing(all_or_nothing_);
    cluster_.OnProviderRestart();
    // A new process takes a machine that it sees booting for a part of the growth under way.
    std::erase_if(older_, [&](const InstanceId& id) {
      const auto machine = std::ranges::find(cloud_.machines(), id, &Machine::id);
      return machine == cloud_.machines().end() || machine->created != absl::InfinitePast();
    });
    asked_to_grow_ = false;
    action_.reset();
    calls_.clear();
    cloud_.growth_allowed = 0;
  }

  void RandomEvent() {
    const int roll = dice_.Below(all_or_nothing_ ? 126 : 116);
    if (roll >= 116) return DeleteFailed();
    if (roll >= 115) return FailOver();
    if (roll >= 110) return DeleteByNode();
    if (roll >= 104) return AskAboutNodes();
    if (roll >= 100) {
      if (!anothers_) cluster_.Progress(cloud_.machines(), now_);
      return Trace("kubelets");
    }
    if (roll < 50) return Step(true);
    if (roll < 62)
      return Pass(absl::Milliseconds(dice_.OneIn(10) ? dice_.Below(400'000) : dice_.Below(3000)));
    if (roll < 74) return Trace("progress ", cloud_.Progress(now_));
    if (roll < 88) return Request();
    if (roll < 93) return AnswerOne();
    if (roll < 96) return Trace("capacity ", cloud_.capacity = !cloud_.capacity);
    if (roll < 97) {
      cloud_.OutsideResize(dice_.Below(10), now_);
      return Trace("outside resize");
    }
    if (roll < 98) {
      cloud_.Preempt(now_);
      return Trace("preempted");
    }
    if (roll < 99) {
      group_->WithdrawRemovals(now_);
      return Trace("autoscaler restart");
    }
    Restart();
  }

  // The autoscaler falls silent. A minute later another replica, which has a provider of its own,
  // puts the drained nodes back to work.
  void FailOver() {
    while (!calls_.empty()) AnswerOne();
    testing_support::FakeClock clock;
    SilenceWatch watch(Settings().autoscaler_timeout, clock,
                       [&] { group_->WithdrawRemovals(now_); });
    for (int second = 0; second <= 60; second += 10) {
      clock.SleepFor(absl::Seconds(10));
      Pass(absl::Seconds(10));
      if (second == 0) watch.Heard();
      if (watch.NextDue().urgent <= clock.Now()) watch.RunTurn();
    }
    cluster_.PutAllBackToWork();
    drained_.clear();
    Trace("another replica leads");
  }

  // No call outlasts its time-out, and a queued write shows within the bound on lag.
  void Pass(absl::Duration duration) {
    if (action_) Step(true);
    while (duration > absl::Seconds(5) && !calls_.empty()) AnswerOne();
    cloud_.Drain(now_);
    now_ += duration;
  }

  void Request() {
    if (!group_->loaded()) return;
    const int roll = dice_.Below(10);
    const int amount = 1 + dice_.Below(3);
    std::vector<Deletion> deletions;
    for (const Slot& slot : group_->ListSlots()) {
      if (roll < 6 && (slot.error || dice_.OneIn(4)))
        deletions.push_back({slot.id, DeleteReason::kUnregistered});
    }
    for (const MachineView& machine : group_->Machines(now_)) {
      if (roll < 6 || machine.state == MachineState::kTerminated || !dice_.OneIn(3)) continue;
      deletions.push_back({machine.id});
      cloud_.named.insert(machine.id);
      drained_.insert(machine.id);
    }
    const auto ticket = roll < 3    ? group_->Increase(amount, now_)
                        : roll == 3 ? group_->DecreaseTarget(-amount, now_)
                                    : group_->Delete(deletions, now_);
    Trace(roll < 3    ? "increase "
          : roll == 3 ? "decrease "
          : roll < 6  ? "delete slots "
                      : "delete machines ",
          roll <= 3 ? amount : static_cast<int>(deletions.size()));
    if (!ticket.ok()) return;
    CheckParts();
    if (roll < 3) first_growth_ = std::min(first_growth_, now_);
    if (roll < 3 && !std::exchange(asked_to_grow_, true)) NoteOlderMachines();
    calls_.emplace_back(*ticket, roll < 3 ? amount : 0);
    cloud_.growth_allowed += calls_.back().second;
  }

  // Those that run before the first growth of a process, but for what it found under way.
  void NoteOlderMachines() {
    for (const Machine& machine : cloud_.machines()) {
      if (machine.created == absl::InfinitePast() ||
          (runs_ == 1 && found_full_ && machine.created < now_ - Timing::kClockError))
        older_.insert(machine.id);
    }
  }

  void AskAboutNodes() {
    if (!group_->loaded()) return;
    group_->AskAbout(cluster_.AskAbout(now_), now_);
    Trace("asked about every Node");
    std::set<std::string> ids;
    for (const InstanceView& instance : group_->Instances(now_)) {
      if (!ids.insert(instance.id).second) cloud_.violation = "an id is listed twice";
    }
  }

  // A drained Node, or else any instance at all as unregistered, which is worse than what a real
  // autoscaler does.
  void DeleteByNode() {
    if (!group_->loaded()) return;
    const std::vector<InstanceView> listed = group_->Instances(now_);
    const TestNode* drained = dice_.OneIn(4) ? cluster_.DrainAny() : nullptr;
    if (drained == nullptr && listed.empty()) return;
    const TestNode node = drained != nullptr
                              ? *drained
                              : TestNode::Unregistered(listed[dice_.Below(listed.size())].id);
    const auto deletions = group_->Resolve(node, now_);
    const auto ticket = deletions.ok() ? group_->Delete(*deletions, now_) : deletions.status();
    Trace(drained != nullptr ? "delete Node " : "delete as unregistered ", node.name, " ",
          ticket.status().message());
    if (!ticket.ok()) return;
    CheckParts();
    if (const auto* machine = std::get_if<InstanceId>(&deletions->front().what))
      cloud_.named.insert(*machine);
    calls_.emplace_back(*ticket, 0);
  }

  // As a real autoscaler does in each loop.
  void DeleteFailed() {
    if (!group_->loaded()) return;
    std::vector<Deletion> deletions;
    for (const InstanceView& instance : group_->Instances(now_)) {
      if (!instance.error || instance.state != InstanceView::State::kCreating) continue;
      const auto one = group_->Resolve(TestNode::Unregistered(instance.id), now_);
      if (one.ok()) deletions.push_back(one->front());
    }
    const absl::StatusOr<Ticket> ticket = group_->Delete(deletions, now_);
    Trace("delete ", deletions.size(), " failed ", ticket.status().message());
    if (!ticket.ok()) return;
    for (const Deletion& deletion : deletions) {
      if (const auto* machine = std::get_if<InstanceId>(&deletion.what))
        given_back += cloud_.named.insert(*machine).second ? 1 : 0;
    }
    CheckParts();
    calls_.emplace_back(*ticket, 0);
  }

  // Of a growth, either all the slots that are left have failed, or none has.
  void CheckDeliveries() {
    std::map<DeliveryId, bool> failed;
    for (const Slot& slot : group_->ListSlots()) {
      if (slot.delivery &&
          failed.try_emplace(*slot.delivery, slot.error.has_value()).first->second !=
              slot.error.has_value())
        cloud_.violation = "a part of a growth has failed, and the rest goes on";
    }
    for (const MachineView& machine : group_->Machines(now_)) {
      if (machine.error && (!all_or_nothing_ || older_.contains(machine.id)))
        cloud_.violation = "an older machine is given back: " + machine.id.str();
    }
  }

  void AnswerOne() {
    if (calls_.empty()) return;
    const absl::Status answer = group_->Answer(calls_.front().first, now_);
    if (!answer.ok())
      cloud_.growth_allowed = std::max(0, cloud_.growth_allowed - calls_.front().second);
    calls_.pop_front();
    CheckParts();
    Trace("answered ", answer.ToString());
  }

  // Starting an action and finishing it are separate steps, so that requests land in between.
  void Step(bool faults) {
    action_ ? Finish(faults) : Start();
    CheckParts();
  }

  void Start() {
    action_ = group_->Next(now_);
    // Checked now, since a removal cannot be recalled once it is on its way.
    const auto* sent = action_ ? std::get_if<WriteAction>(&*action_) : nullptr;
    if (sent == nullptr || !sent->write.removes() || drained_.contains(sent->write.instance))
      return;
    const InstanceId& id = sent->write.instance;
    if (cluster_.IsWorking(id, now_))
      cloud_.violation = "a machine with a live Node is removed undrained: " + id.str();
    const auto machine = std::ranges::find(cloud_.machines(), id, &Machine::id);
    if (anothers_ && machine != cloud_.machines().end() && machine->created < first_growth_)
      cloud_.violation = "a machine that another cluster asked for is removed: " + id.str();
  }

  void Finish(bool faults) {
    const Action action = *std::exchange(action_, std::nullopt);
    const int fault = faults ? dice_.Below(16) : -1;
    absl::Status status = fault == 0   ? ocisdk::ToStatus({500, "InternalError"})
                          : fault == 1 ? ocisdk::ToStatus({429, "TooManyRequests"})
                          : fault == 2 ? ocisdk::ToStatus({404, "NotAuthorizedOrNotFound"})
                                       : absl::OkStatus();
    if (const auto* read = std::get_if<ReadAction>(&action)) {
      const Observation seen = status.ok() ? cloud_.Read(read->purpose, now_) : Observation();
      if (!group_->loaded()) found_full_ = !seen.HasEmptyPlaces() && !Boots(seen);
      status.ok() ? group_->OnRead(seen, now_) : group_->OnReadFailed(OutcomeOf(status), now_);
      if (status.ok()) scaling_ = seen.phase == PoolPhase::kMoving;
      Trace("read ", static_cast<int>(read->purpose), " size ", seen.size, " etag ", seen.etag,
            " machines ", seen.machines ? std::ssize(*seen.machines) : -1, " ", status.message());
      return;
    }
    const auto& [write, etag, reason] = std::get<WriteAction>(action);
    if (status.ok())
      status = write.removes() ? cloud_.Remove(write, now_) : cloud_.Resize(write, etag, now_);
    if (fault >= 12) status = absl::DeadlineExceededError("reply lost");
    absl::StatusOr<ocisdk::ReplyInfo> reply = ocisdk::ReplyInfo{.server_time = now_};
    if (!status.ok()) reply = status;
    group_->OnWrite(write.removes() ? OutcomeOfWrite(reply) : OutcomeOfResize(reply, scaling_),
                    now_);
    Trace(write.removes() ? "remove " + write.instance.str() : absl::StrCat("resize to ", write.to),
          " ", status.message());
  }

  // Right after a call, since time alone changes what the parts should hold.
  void CheckParts() {
    if (const absl::Status parts = group_->CheckInvariants(now_); !parts.ok())
      cloud_.violation = parts.ToString();
  }

  void CheckView() {
    group_->TakeEvents();
    CheckDeliveries();
    const Counts counts = group_->Count(now_);
    if (counts.booting + counts.running + std::ssize(group_->ListSlots()) < group_->Target())
      cloud_.violation = "a place has neither machine nor slot";
    if (group_->OwesWrites() || !calls_.empty()) return;
    // Growth that was cancelled must not excuse a later double, nor a drain a later deletion.
    cloud_.growth_allowed = 0;
    cluster_.PutAllBackToWork();
    drained_.clear();
  }

  void Calm() {
    Trace("faults stop");
    cloud_.capacity = true;
    while (!calls_.empty()) AnswerOne();
    const absl::Time end = now_ + absl::Minutes(45);
    for (int step = 0; step < 5000 && now_ < end; ++step) {
      Step(false);
      if (action_) continue;
      while (cloud_.Progress(now_)) {
      }
      now_ = std::max(now_, std::min(group_->WriteDue(), group_->PollDue()));
    }
    const auto instances = group_->Instances(now_);
    if (now_ < end || group_->OwesWrites() || group_->Target() != cloud_.size() ||
        static_cast<int>(instances.size()) != cloud_.size()) {
      cloud_.violation = "the view did not settle on OCI's size";
    }
  }

  Dice dice_;
  const bool traced_;
  std::string trace_;
  absl::Time now_ = absl::UnixEpoch();
  ModelCloud cloud_{dice_, now_};
  ModelCluster cluster_{dice_};
  const int min_ = dice_.OneIn(4) ? 2 : 0;
  // The pool's machines join a second cluster, which makes the outside resizes.
  const bool anothers_ = dice_.OneIn(8);
  const bool all_or_nothing_ = dice_.OneIn(3);
  // Machines that no growth of ours has brought.
  std::set<InstanceId> older_;
  bool asked_to_grow_ = false;
  bool found_full_ = false;
  absl::Time first_growth_ = absl::InfiniteFuture();
  std::optional<LoneGroup> group_;
  // Machines that were deleted by id, as if their Nodes had been drained.
  std::set<InstanceId> drained_;
  // As the last read had it.
  bool scaling_ = false;
  std::optional<Action> action_;
  // With the growth that each asked for.
  std::deque<std::pair<Ticket, int>> calls_;
  int runs_ = 0;
};

uint64_t FromEnvironment(const char* name, uint64_t otherwise) {
  uint64_t value = 0;
  return absl::SimpleAtoi(base::Environment::OfProcess().Get(name), &value) ? value : otherwise;
}

TEST(NodeGroupModel, KeepsItsPromisesThroughRandomHistories) {
  const uint64_t first = FromEnvironment("MODEL_SEED", 1);
  const uint64_t count = FromEnvironment("MODEL_HISTORIES", 5000);
  uint64_t given_back = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    History history(seed, false);
    ASSERT_TRUE(history.Play().empty()) << "seed " << seed << ": " << History(seed, true).Play();
    given_back += history.given_back;
  }
  EXPECT_GE(given_back, count / 500) << "the histories hardly ever give a machine back";
}

// In each, the first list after a restart lacks a machine.
TEST(NodeGroupModel, KeepsItsPromisesInTwoRareHistories) {
  for (const uint64_t seed : {153'515, 516'867}) EXPECT_EQ(History(seed, true).Play(), "");
}

// In each, another cluster's machine has died, and a stale list still shows it when the pool grows.
TEST(NodeGroupModel, TakesNoReplacementOfAnothersMachineForItsOwn) {
  for (const uint64_t seed : {191'442, 544'904}) EXPECT_EQ(History(seed, true).Play(), "");
}

// The reply to our growth is lost, and another cluster has asked for the same size.
TEST(NodeGroupModel, TakesNoGrowthThatItOnlyFoundAppliedForItsOwn) {
  EXPECT_EQ(History(900'516, true).Play(), "");
}

// The Node has the name of a dead machine's, and is asked about before its own machine is listed.
TEST(NodeGroupModel, SparesTheMachineThatANewNodesMarkNames) {
  EXPECT_EQ(History(555'738, true).Play(), "");
}

}  // namespace
}  // namespace provider
