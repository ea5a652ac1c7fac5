#include "provider/groups/reconciler.h"

#include <algorithm>

namespace provider {

Reconciler::~Reconciler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Reconciler::Start() {
  for (int i = 0; i < kThreads; ++i) threads_.emplace_back([this] { Work(); });
}

void Reconciler::Add(std::shared_ptr<Job> job) {
  const std::lock_guard lock(mutex_);
  entries_.push_back(std::make_shared<Entry>(Entry{std::move(job)}));
  wake_.notify_one();
}

void Reconciler::Remove(const Job* job) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) { return entry->job.get() == job; });
}

void Reconciler::Wake() {
  const std::lock_guard lock(mutex_);
  wake_.notify_one();
}

void Reconciler::Work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    Job::Due first;
    std::shared_ptr<Entry> first_urgent;
    std::shared_ptr<Entry> first_routine;
    for (const auto& entry : entries_) {
      if (entry->running) continue;
      const Job::Due due = entry->job->NextDue();
      if (due.urgent < first.urgent) {
        first.urgent = due.urgent;
        first_urgent = entry;
      }
      if (due.routine < first.routine && routine_turns_ < kRoutineThreads) {
        first.routine = due.routine;
        first_routine = entry;
      }
    }
    const absl::Time now = clock_.Now();
    progress_.Set(now);
    const bool routine = first.urgent > now;
    if (routine && first.routine > now) {
      wake_.wait_for(lock,
                     ocisdk::BoundedWait(
                         std::min({first.urgent, first.routine, now + absl::Seconds(10)}) - now));
      continue;
    }
    const std::shared_ptr<Entry> entry = routine ? first_routine : first_urgent;
    entry->running = true;
    routine_turns_ += routine ? 1 : 0;
    // Another thread takes over the watch on the jobs that remain.
    wake_.notify_one();
    lock.unlock();
    entry->job->RunTurn();
    lock.lock();
    entry->running = false;
    routine_turns_ -= routine ? 1 : 0;
  }
}

}  // namespace provider
