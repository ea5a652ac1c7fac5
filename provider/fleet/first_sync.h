// Holds reads back until the pools have been read once, since an empty answer would be a lie. A few
// pools whose reads hang do not hold up the rest. Thread-safe.
#pragma once

#include <atomic>
#include <set>

#include "base/clock.h"
#include "base/mutex.h"
#include "base/work_queue.h"
#include "provider/fleet/pool_worker.h"

namespace provider {

class FirstSync final : public base::Job {
 public:
  // With some pool loaded, it ends when no other's first read has ended for this long.
  static constexpr absl::Duration kPatience = absl::Seconds(5);

  explicit FirstSync(const base::Clock& clock) : clock_(clock) {}

  // How far each pool, and each listing that has yet to succeed, has come.
  void Report(const std::multiset<SyncState>& states);
  // Takes no lock.
  bool done() const { return done_; }
  // UNAVAILABLE if it has not ended by `deadline`.
  absl::Status Await(absl::Time deadline);

  Due NextDue() const override;
  void RunTurn() override;

 private:
  void Finish() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const base::Clock& clock_;
  std::atomic<bool> done_ = false;
  mutable base::Mutex mutex_;
  base::CondVar finished_;
  std::multiset<SyncState> states_ ABSL_GUARDED_BY(mutex_);
  absl::Time give_up_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();
};

}  // namespace provider
