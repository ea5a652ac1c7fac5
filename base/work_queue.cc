#include "base/work_queue.h"

#include <glog/logging.h>

#include <algorithm>

#include "base/thread.h"

namespace base {

WorkQueue::~WorkQueue() {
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
  LOG_FIRST_N(WARNING, 1) << "calls to OCI may queue, since no thread could be started: "
                          << thread.status().message();
}

void WorkQueue::Add(std::shared_ptr<Job> job) {
  const MutexLock lock(mutex_);
  entries_.push_back(std::make_shared<Entry>(Entry{std::move(job)}));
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
    if (due.routine < routine.time && routine_turns_ < kRoutineTurns)
      routine = {entry, true, due.routine};
  }
  Turn turn = urgent.time <= std::max(now, routine.time) ? urgent : routine;
  if (turns_.size() >= kTurns)
    turn.time = std::max(turn.time, *std::prev(turns_.end(), kTurns) + kSlowTurn);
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
    routine_turns_ += turn.routine ? 1 : 0;
    const auto began = turns_.insert(now);
    // Another thread takes over the watch on the jobs that remain.
    if (turns_.size() >= threads_.size() && threads_.size() < kMaxThreads) AddThread();
    wake_.NotifyOne();
    mutex_.Unlock();
    turn.entry->job->RunTurn();
    mutex_.Lock();
    turns_.erase(began);
    routine_turns_ -= turn.routine ? 1 : 0;
    turn.entry->running = false;
  }
}

}  // namespace base
