// Random histories of one node group against the model cloud. MODEL_HISTORIES sets how many, and
// MODEL_SEED the first seed; a failure prints its seed and its history.
#include <gtest/gtest.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "ocisdk/base/files.h"
#include "tests/unit/model_cloud.h"

namespace provider {
namespace {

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
    group_.emplace(
        NodeGroup::Options{
            PoolId("p"), absl::StrCat("run", ++runs_), {}, cloud_.reading.retry_tokens},
        Limits{0, 12});
    action_.reset();
    calls_.clear();
    cloud_.growth_allowed = 0;
  }

  void RandomEvent() {
    const int roll = dice_.Below(100);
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
      group_->ForgetUnsentRemovals(now_);
      return Trace("autoscaler restart");
    }
    Restart();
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
    std::vector<Victim> victims;
    for (const InstanceView& instance : group_->Instances(now_)) {
      if (roll < 6 && PoolOfSlot(instance.id) && (instance.error || dice_.OneIn(4))) {
        victims.push_back({instance.id, Victim::Reason::kStray});
      } else if (roll >= 6 && !PoolOfSlot(instance.id) && dice_.OneIn(3)) {
        victims.push_back({InstanceId(instance.id)});
        cloud_.named.emplace(instance.id);
      }
    }
    const auto ticket = roll < 3    ? group_->Increase(amount, now_)
                        : roll == 3 ? group_->DecreaseTarget(-amount, now_)
                                    : group_->Delete(victims, now_);
    Trace(roll < 3    ? "increase "
          : roll == 3 ? "decrease "
          : roll < 6  ? "delete slots "
                      : "delete machines ",
          roll <= 3 ? amount : static_cast<int>(victims.size()));
    if (!ticket.ok()) return;
    calls_.emplace_back(*ticket, roll < 3 ? amount : 0);
    cloud_.growth_allowed += calls_.back().second;
  }

  void AnswerOne() {
    if (calls_.empty()) return;
    const absl::Status answer = group_->Answer(calls_.front().first, now_);
    if (!answer.ok())
      cloud_.growth_allowed = std::max(0, cloud_.growth_allowed - calls_.front().second);
    calls_.pop_front();
    Trace("answered ", answer.ToString());
  }

  // Starting an action and finishing it are separate steps, so that requests land in between.
  void Step(bool faults) {
    if (!action_) {
      action_ = group_->Next(now_);
      return;
    }
    const Action action = *std::exchange(action_, std::nullopt);
    const int fault = faults ? dice_.Below(16) : -1;
    absl::Status status = fault == 0   ? ocisdk::ToStatus({500, "InternalError"})
                          : fault == 1 ? ocisdk::ToStatus({429, "TooManyRequests"})
                          : fault == 2 ? ocisdk::ToStatus({404, "NotAuthorizedOrNotFound"})
                                       : absl::OkStatus();
    if (const auto* read = std::get_if<ReadAction>(&action)) {
      const Observation seen = cloud_.Read(read->purpose, now_);
      group_->OnRead(status.ok() ? absl::StatusOr<Observation>(seen) : status, now_);
      Trace("read ", static_cast<int>(read->purpose), " size ", seen.size, " etag ", seen.etag,
            " floor ", group_->roster().Floor(), " ", status.message());
      return;
    }
    const auto* resize = std::get_if<ResizeAction>(&action);
    const auto* remove = std::get_if<RemoveAction>(&action);
    if (status.ok())
      status = resize != nullptr ? cloud_.Resize(*resize, now_) : cloud_.Remove(*remove, now_);
    if (fault >= 12) status = absl::DeadlineExceededError("reply lost");
    group_->OnWrite(status.ok() ? absl::StatusOr<absl::Time>(now_) : status, now_);
    Trace(resize != nullptr ? absl::StrCat("resize to ", resize->to)
                            : "remove " + remove->instance.str(),
          " ", status.message());
  }

  void CheckView() {
    group_->TakeEvents();
    std::set<std::string> ids;
    int staying = 0;
    for (const InstanceView& instance : group_->Instances(now_)) {
      if (!ids.insert(instance.id).second) cloud_.violation = "an id is listed twice";
      staying += instance.state == InstanceView::State::kDeleting ? 0 : 1;
    }
    if (staying < group_->Target()) cloud_.violation = "a place has neither machine nor slot";
    // Growth that was cancelled must not excuse a later double.
    if (!group_->OwesWrites() && calls_.empty()) cloud_.growth_allowed = 0;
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
  std::optional<NodeGroup> group_;
  std::optional<Action> action_;
  // With the growth that each asked for.
  std::deque<std::pair<NodeGroup::Ticket, int>> calls_;
  int runs_ = 0;
};

uint64_t FromEnvironment(const char* name, uint64_t otherwise) {
  uint64_t value = 0;
  return absl::SimpleAtoi(ocisdk::Environment::OfProcess().Get(name), &value) ? value : otherwise;
}

TEST(NodeGroupModel, KeepsItsPromisesThroughRandomHistories) {
  const uint64_t first = FromEnvironment("MODEL_SEED", 1);
  const uint64_t count = FromEnvironment("MODEL_HISTORIES", 5000);
  for (uint64_t seed = first; seed < first + count; ++seed) {
    ASSERT_TRUE(History(seed, false).Play().empty())
        << "seed " << seed << ": " << History(seed, true).Play();
  }
}

}  // namespace
}  // namespace provider
