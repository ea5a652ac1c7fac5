#include "base/work_queue.h"

#include <glog/logging.h>

#include <algorithm>

#include "base/thread.h"

namespace base {

namespace {

// Beside those at work. Each holds on to its stack and to what it has freed.
constexpr size_t kSpareThreads = 4;

class RepeatedJob final : public Job {
 public:
  RepeatedJob(const Clock& clock, std::function<absl::Duration()> step,
              std::function<int64_t()> version)
      : clock_(clock), step_(std::move(step)), version_(std::move(version)) {}

  Due NextDue() const override { return {.routine = version_() == seen_ ? due_ : began_}; }
  void RunTurn() override {
    seen_ = version_();
    began_ = clock_.Now();
    const absl::Duration pause = step_();
    due_ = clock_.Now() + pause;
  }

 private:
  const Clock& clock_;
  const std::function<absl::Duration()> step_;
  const std::function<int64_t()> version_;
  int64_t seen_ = 0;
  absl::Time began_ = absl::InfinitePast();
  absl::Time due_ = absl::InfinitePast();
};

// From when fewer than `most` of the turns that began at those times still count.
absl::Time RoomFrom(const std::multiset<absl::Time>& began, size_t most) {
  if (began.size() < most) return absl::InfinitePast();
  return *std::prev(began.end(), static_cast<std::ptrdiff_t>(most)) + WorkQueue::kSlowTurn;
}

}  // namespace

std::shared_ptr<Job> Repeat(const Clock& clock, std::function<absl::Duration()> step,
                            std::function<int64_t()> version) {
  return std::make_shared<RepeatedJob>(clock, std::move(step), std::move(version));
}

void WorkQueue::Stop() {
  // Joined as it is destroyed, after the lock has been released.
  std::vector<std::jthread> threads;
  const MutexLock lock(mutex_);
  stopping_ = true;
  threads.swap(threads_);
  threads.push_back(std::move(retired_));
  wake_.NotifyAll();
  followers_.NotifyAll();
}

void WorkQueue::Start() {
  const MutexLock lock(mutex_);
  for (size_t i = 0; i <= kTurns; ++i) AddThread();
}

void WorkQueue::AddThread() {
  absl::StatusOr<std::jthread> thread = StartThread([this] { Work(); });
  if (thread.ok()) {
    threads_.push_back(*std::move(thread));
    return;
  }
  LOG_FIRST_N(WARNING, 1) << "calls may queue, since no thread could be started: "
                          << thread.status().message();
}

void WorkQueue::Add(std::shared_ptr<Job> job, Lane lane) {
  const MutexLock lock(mutex_);
  routine_by_lane_.try_emplace(lane);
  entries_.push_back(std::make_shared<Entry>(Entry{std::move(job), lane}));
  wake_.NotifyOne();
}

void WorkQueue::Remove(const Job* job) {
  const MutexLock lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) { return entry->job.get() == job; });
}

void WorkQueue::Wake() {
  const MutexLock lock(mutex_);
  wake_.NotifyOne();
}

WorkQueue::Turn WorkQueue::Choose(absl::Time now) const {
  Turn urgent;
  Turn routine{.routine = true};
  for (const auto& entry : entries_) {
    if (entry->running) continue;
    const Job::Due due = entry->job->NextDue();
    if (due.urgent < urgent.time) urgent = {entry, false, due.urgent};
    if (due.routine < routine.time && routine_by_lane_.at(entry->lane) < kRoutineTurnsPerLane)
      routine = {entry, true, due.routine};
  }
  routine.time = std::max(routine.time, RoomFrom(routine_turns_, kRoutineTurns));
  Turn turn = urgent.time <= std::max(now, routine.time) ? urgent : routine;
  turn.time = std::max(turn.time, RoomFrom(turns_, kTurns));
  return turn;
}

bool WorkQueue::Idle(absl::Time now, absl::Time due) {
  if (!watched_until_) {
    watched_until_ = std::min(due, now + absl::Seconds(10));
    wake_.WaitFor(mutex_, *watched_until_ - now);
    watched_until_.reset();
    return true;
  }
  if (due < *watched_until_) wake_.NotifyOne();
  if (threads_.size() <= std::max(kTurns + 1, turns_.size() + kSpareThreads)) {
    followers_.WaitFor(mutex_, absl::InfiniteDuration());
    return true;
  }
  const auto self = std::ranges::find(threads_, std::this_thread::get_id(), &std::jthread::get_id);
  retired_ = std::move(*self);
  threads_.erase(self);
  return false;
}

void WorkQueue::Work() {
  const MutexLock lock(mutex_);
  while (!stopping_) {
    const absl::Time now = clock_.Now();
    progress_.Set(now);
    Turn turn = Choose(now);
    if (turn.time > now) {
      turn.entry.reset();
      if (Idle(now, turn.time)) continue;
      return;
    }
    turn.entry->running = true;
    if (turn.routine) {
      routine_turns_.insert(now);
      ++routine_by_lane_[turn.entry->lane];
    }
    const auto began = turns_.insert(now);
    // Another thread takes over the watch on the jobs that remain.
    if (turns_.size() >= threads_.size() && threads_.size() < kMaxThreads) AddThread();
    (watched_until_ ? wake_ : followers_).NotifyOne();
    mutex_.Unlock();
    turn.entry->job->RunTurn();
    mutex_.Lock();
    turns_.erase(began);
    if (turn.routine) {
      routine_turns_.erase(routine_turns_.find(now));
      --routine_by_lane_[turn.entry->lane];
    }
    turn.entry->running = false;
  }
}

}  // namespace base
