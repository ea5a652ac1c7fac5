// Runs jobs that wait on the network, on a fixed set of threads: one turn per job at a time, and
// urgent turns first. Thread-safe.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "ocisdk/base/atomic_time.h"
#include "ocisdk/base/clock.h"

namespace provider {

class Job {
 public:
  struct Due {
    absl::Time urgent = absl::InfiniteFuture();
    absl::Time routine = absl::InfiniteFuture();
  };

  virtual ~Job() = default;
  // Called with the reconciler's lock held: it must be quick, and must not call the reconciler.
  // Never called during the job's own turn, so what only these two touch needs no lock.
  virtual Due NextDue() const = 0;
  virtual void RunTurn() = 0;
};

class Reconciler {
 public:
  // Also the most calls to OCI that are in flight.
  static constexpr int kThreads = 16;
  // The rest are kept free, so that a write never queues behind polls that hang.
  static constexpr int kRoutineThreads = 13;

  explicit Reconciler(const ocisdk::Clock& clock) : clock_(clock), progress_(clock.Now()) {}
  // Waits for the turns in progress.
  ~Reconciler();

  void Start();
  void Add(std::shared_ptr<Job> job);
  void Remove(const Job* job);
  // Some job is due earlier than it last said.
  void Wake();
  // When a thread last looked for work, which an idle one does every ten seconds. Takes no lock.
  absl::Time progress() const { return progress_.Get(); }

 private:
  struct Entry {
    std::shared_ptr<Job> job;
    bool running = false;
  };

  void Work();

  const ocisdk::Clock& clock_;
  ocisdk::AtomicTime progress_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::shared_ptr<Entry>> entries_;
  int routine_turns_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace provider
