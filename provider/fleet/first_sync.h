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

  // What else the autoscaler's first loop should have. It is waited for briefly, after the pools.
  enum class Extra { kLimits, kNodes };
  static constexpr absl::Duration kPatienceForExtras = absl::Seconds(2);

  explicit FirstSync(const base::Clock& clock, std::set<Extra> extras = {})
      : clock_(clock), extras_(std::move(extras)) {}

  void Tried(Extra extra);

  // How far each pool, and each listing that has yet to succeed, has come.
  void Report(const std::multiset<SyncState>& states);
  // Neither takes a lock.
  bool pools_read() const { return pools_read_; }
  bool done() const { return done_; }
  // UNAVAILABLE if it has not ended by `deadline`.
  absl::Status Await(absl::Time deadline);

  Due NextDue() const override;
  void RunTurn() override;

 private:
  void OnPoolsRead() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Finish() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const base::Clock& clock_;
  std::atomic<bool> pools_read_ = false;
  std::atomic<bool> done_ = false;
  mutable base::Mutex mutex_;
  base::CondVar finished_;
  std::set<Extra> extras_ ABSL_GUARDED_BY(mutex_);
  std::multiset<SyncState> states_ ABSL_GUARDED_BY(mutex_);
  absl::Time give_up_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();
};

}  // namespace provider
