// A node group that threads can share. It holds the group's lock, publishes its view and its events
// after each step, and makes callers wait for OCI's verdict. It does no I/O. Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "base/atomic_time.h"
#include "base/clock.h"
#include "base/mutex.h"
#include "base/work_queue.h"
#include "provider/fleet/event_log.h"
#include "provider/fleet/event_summary.h"
#include "provider/fleet/registry/node_registry.h"
#include "provider/fleet/snapshot.h"
#include "provider/groups/node_group.h"

namespace provider {

class SharedGroup {
 public:
  // The references must outlive the group. `family` and `retired` are as in its views.
  SharedGroup(NodeGroup::Options options, std::string family, bool retired,
              const base::Clock& clock, Snapshot& snapshot, const NodeRegistry& nodes,
              base::WorkQueue& queue, EventLog& events);

  const GroupId& id() const { return id_; }

  // `surge` is by how much this growth may pass the maximum.
  absl::Status CheckIncrease(int delta, int surge);

  // The autoscaler's writes. Each returns by `deadline`. OK means that OCI took the request, or
  // that it is owed.
  absl::Status Increase(int delta, absl::Time deadline);
  // Records that a growth was not admitted, and returns its answer.
  absl::Status RefuseIncrease(int delta, const absl::Status& why);
  absl::Status DecreaseTarget(int delta, absl::Time deadline);
  absl::Status Delete(const std::vector<Deletion>& deletions, absl::Time deadline);

  // Runs `step` on the state machine, under the lock. It must not block.
  void Apply(const std::function<void(NodeGroup&, absl::Time now)>& step);
  // The same, for a step that only moves the next poll.
  void Reschedule(const std::function<void(PollSchedule&, absl::Time now)>& step);
  // Nothing is published before the first call. `events` are what the change amounts to.
  void Configure(const PoolSummary& pool, std::shared_ptr<const PoolProfile> profile, int min,
                 int max, const std::vector<Event>& events);

  // As of the last step. Takes no lock.
  base::Job::Due NextDue() const { return {write_due_.Get(), poll_due_.Get()}; }
  bool OwesWrites() const;
  Counts Count() const;
  EventSummary summary() const;

 private:
  using Request = std::function<absl::StatusOr<Ticket>(NodeGroup&, absl::Time now)>;

  absl::Status Submit(event::Answered::Call call, int amount, absl::Time deadline,
                      const Request& request);
  void Report(const Event& event) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Publish() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const GroupId id_;
  const base::Clock& clock_;
  Snapshot& snapshot_;
  const NodeRegistry& nodes_;
  base::WorkQueue& queue_;
  EventLog& events_;
  base::AtomicTime write_due_{absl::InfiniteFuture()};
  base::AtomicTime poll_due_{absl::InfinitePast()};

  mutable base::Mutex mutex_;
  base::CondVar changed_;
  NodeGroup group_ ABSL_GUARDED_BY(mutex_);
  EventSummary summary_ ABSL_GUARDED_BY(mutex_);
  // What Configure gave. The state machine supplies the rest of each view.
  GroupView outline_ ABSL_GUARDED_BY(mutex_);
  std::optional<Shortage> shortage_ ABSL_GUARDED_BY(mutex_);
  enum class Published { kNever, kAsOurs, kAsLeft };
  Published published_ ABSL_GUARDED_BY(mutex_) = Published::kNever;
};

}  // namespace provider
