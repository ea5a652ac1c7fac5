// Reads each of a changing set of things over and over, and keeps its last good value, that value's
// age and the last error. Each is a job of its own, so one that hangs delays no other. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "base/backoff.h"
#include "base/work_queue.h"

namespace base {

template <typename Value>
struct Polled {
  bool failing() const { return outcome && !outcome->ok(); }

  // Null until a read has worked.
  std::shared_ptr<const Value> value;
  // When the read that gave it began.
  absl::Time asked = absl::InfinitePast();
  // Of the last read. Empty before the first.
  std::optional<absl::Status> outcome;
};

struct PollPlan {
  Lane lane;
  absl::Duration interval;
  // While reads fail, the interval grows to this, if that is longer.
  absl::Duration longest_pause;
  absl::Duration first_delay;
};

template <typename Key, typename Value>
class Poller {
 public:
  using Result = absl::StatusOr<std::shared_ptr<const Value>>;
  // Neither is called with a lock held, and for each key only one at a time.
  using Read = std::function<Result(const Key&, const Polled<Value>& last)>;
  using Observer = std::function<void(const Key&, const Polled<Value>&)>;

  // The poller must outlive the queue's threads.
  Poller(WorkQueue& queue, const Clock& clock, Read read, Observer on_read = {})
      : queue_(queue), clock_(clock), read_(std::move(read)), on_read_(std::move(on_read)) {}

  // For a key that is there already, it only brings the first read forward.
  void Add(const Key& key, const PollPlan& plan) {
    const MutexLock lock(mutex_);
    std::shared_ptr<Entry>& entry = entries_[key];
    if (!entry) {
      queue_.Add(entry = std::make_shared<Entry>(*this, key, plan), plan.lane);
    } else if (!entry->begun && plan.first_delay == absl::ZeroDuration()) {
      entry->hurried = true;
      queue_.Wake();
    }
  }

  void RemoveUnless(const std::function<bool(const Key&)>& wanted) {
    const MutexLock lock(mutex_);
    std::erase_if(entries_, [&](const auto& entry) {
      if (wanted(entry.first)) return false;
      queue_.Remove(entry.second.get());
      return true;
    });
  }

  // Each is read once more, at once, even if a read of it is under way.
  void ReadAllAgain() {
    const MutexLock lock(mutex_);
    for (const auto& [key, entry] : entries_) entry->hurried = true;
    queue_.Wake();
  }

  size_t size() const {
    const MutexLock lock(mutex_);
    return entries_.size();
  }

  std::map<Key, Polled<Value>> All() const {
    const MutexLock lock(mutex_);
    std::map<Key, Polled<Value>> all;
    for (const auto& [key, entry] : entries_) all.emplace(key, entry->polled);
    return all;
  }

 private:
  struct Entry final : Job {
    Entry(Poller& owner, Key own, const PollPlan& plan)
        : poller(owner),
          key(std::move(own)),
          interval(plan.interval),
          due(owner.clock_.Now() + plan.first_delay),
          backoff(plan.interval, std::max(plan.interval, plan.longest_pause)) {}

    Due NextDue() const override {
      return {.routine = hurried ? absl::InfinitePast() : std::max(due, backoff.until())};
    }

    void RunTurn() override {
      begun = true;
      hurried = false;
      const absl::Time start = poller.clock_.Now();
      due = start + interval;
      const Result result = poller.read_(key, polled);
      // The process is stopping.
      if (absl::IsCancelled(result.status())) return;
      result.ok() ? backoff.Reset() : backoff.Failed(start);
      {
        const MutexLock lock(poller.mutex_);
        polled.outcome = result.status();
        if (result.ok()) polled = {*result, start, absl::OkStatus()};
      }
      if (poller.on_read_) poller.on_read_(key, polled);
    }

    Poller& poller;
    const Key key;
    const absl::Duration interval;
    std::atomic<bool> begun = false;
    std::atomic<bool> hurried = false;
    absl::Time due;
    Backoff backoff;
    // Only the turn in progress writes it, under the poller's lock.
    Polled<Value> polled;
  };

  WorkQueue& queue_;
  const Clock& clock_;
  const Read read_;
  const Observer on_read_;
  // Taken before the queue's.
  mutable Mutex mutex_;
  std::map<Key, std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);
};

// As a poller's reads return it.
template <typename Value>
absl::StatusOr<std::shared_ptr<const Value>> Shared(absl::StatusOr<Value> read) {
  if (!read.ok()) return read.status();
  return std::make_shared<const Value>(*std::move(read));
}

}  // namespace base
