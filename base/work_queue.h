// Runs jobs that wait on the network: one turn per job at a time, urgent turns first, and few at
// once. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "base/atomic_time.h"
#include "base/clock.h"
#include "base/mutex.h"

namespace base {

class Job {
 public:
  struct Due {
    absl::Time urgent = absl::InfiniteFuture();
    absl::Time routine = absl::InfiniteFuture();
  };

  virtual ~Job() = default;
  // Called with the queue's lock held: it must be quick, and must not call the queue.
  // Never called during the job's own turn, so what only these two touch needs no lock.
  virtual Due NextDue() const = 0;
  virtual void RunTurn() = 0;
};

// Calls `step` at once, and again after each pause that it returns, or as soon as the queue finds
// that `version` has changed. That is called as NextDue is.
std::shared_ptr<Job> Repeat(
    const Clock& clock, std::function<absl::Duration()> step,
    std::function<int64_t()> version = [] { return 0; });

// Jobs that wait on the same service. However many of them hang, other lanes' jobs get their turns.
enum class Lane : int {};

class WorkQueue {
 public:
  // The most turns at once, and so the most calls in flight, and how many of them may be routine. A
  // slow turn no longer counts, so that jobs which hang cannot hold up the others.
  static constexpr size_t kTurns = 16;
  static constexpr size_t kRoutineTurns = 13;
  static constexpr absl::Duration kSlowTurn = absl::Milliseconds(500);
  // Slow or not.
  static constexpr int kRoutineTurnsPerLane = 100;
  static constexpr size_t kMaxThreads = 512;

  explicit WorkQueue(const Clock& clock) : clock_(clock), progress_(clock.Now()) {}
  ~WorkQueue() { Stop(); }

  void Start();
  // Waits for the turns in progress.
  void Stop();
  void Add(std::shared_ptr<Job> job, Lane lane = {});
  void Remove(const Job* job);
  // Some job is due earlier than it last said.
  void Wake();
  // When a thread last looked for work, which an idle one does every ten seconds. Takes no lock.
  absl::Time progress() const { return progress_.Get(); }

 private:
  struct Entry {
    std::shared_ptr<Job> job;
    Lane lane;
    bool running = false;
  };
  // The turn that is to be taken next.
  struct Turn {
    std::shared_ptr<Entry> entry;
    bool routine = false;
    absl::Time time = absl::InfiniteFuture();
  };

  Turn Choose(absl::Time now) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void AddThread() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Work();
  // False if the calling thread is to end.
  bool Idle(absl::Time now, absl::Time due) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  AtomicTime progress_;
  Mutex mutex_;
  // Of the idle threads only one watches the time, so that a job that falls due wakes no other.
  CondVar wake_;
  CondVar followers_;
  // Until when that thread sleeps. Empty if there is none.
  std::optional<absl::Time> watched_until_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);
  // When each turn in progress began.
  std::multiset<absl::Time> turns_ ABSL_GUARDED_BY(mutex_);
  std::multiset<absl::Time> routine_turns_ ABSL_GUARDED_BY(mutex_);
  std::map<Lane, int> routine_by_lane_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_ ABSL_GUARDED_BY(mutex_);
  // The last one that was no longer needed. It cannot join itself.
  std::jthread retired_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace base
