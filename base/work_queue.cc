#include "base/work_queue.h"

#include <glog/logging.h>

#include <algorithm>

#include "base/thread.h"

namespace base {

namespace {

class RepeatedJob final : public Job {
 public:
  RepeatedJob(const Clock& clock, std::function<absl::Duration()> step)
      : clock_(clock), step_(std::move(step)) {}

  Due NextDue() const override { return {.routine = due_}; }
  void RunTurn() override {
    const absl::Duration pause = step_();
    due_ = clock_.Now() + pause;
  }

 private:
  const Clock& clock_;
  const std::function<absl::Duration()> step_;
  absl::Time due_ = absl::InfinitePast();
};

// From when fewer than `most` of the turns that began at those times still count.
absl::Time RoomFrom(const std::multiset<absl::Time>& began, size_t most) {
  if (began.size() < most) return absl::InfinitePast();
  return *std::prev(began.end(), static_cast<std::ptrdiff_t>(most)) + WorkQueue::kSlowTurn;
}

}  // namespace

std::shared_ptr<Job> Repeat(const Clock& clock, std::function<absl::Duration()> step) {
  return std::make_shared<RepeatedJob>(clock, std::move(step));
}

void WorkQueue::Stop() {
  // Joined as it is destroyed, after the lock has been released.
  std::vector<std::jthread> threads;
  const MutexLock lock(mutex_);
  stopping_ = true;
  threads.swap(threads_);
  wake_.NotifyAll();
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

void WorkQueue::Work() {
  const MutexLock lock(mutex_);
  while (!stopping_) {
    const absl::Time now = clock_.Now();
    progress_.Set(now);
    Turn turn = Choose(now);
    if (turn.time > now) {
      turn.entry.reset();
      wake_.WaitFor(mutex_, std::min(turn.time - now, absl::Seconds(10)));
      continue;
    }
    turn.entry->running = true;
    if (turn.routine) {
      routine_turns_.insert(now);
      ++routine_by_lane_[turn.entry->lane];
    }
    const auto began = turns_.insert(now);
    // Another thread takes over the watch on the jobs that remain.
    if (turns_.size() >= threads_.size() && threads_.size() < kMaxThreads) AddThread();
    wake_.NotifyOne();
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
