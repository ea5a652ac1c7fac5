// Gathers what has been observed and keeps the plan that follows from it. Only a loop of the
// autoscaler moves anything on, so a replica that stands by starts nothing. Thread-safe.
#pragma once

#include <atomic>

#include "provider/fleet/event_log.h"
#include "provider/fleet/offering_book.h"
#include "provider/fleet/snapshot.h"
#include "provider/plan/plan.h"

namespace provider {

class Planner {
 public:
  // The references but the first must outlive it.
  Planner(const Settings& settings, const Snapshot& snapshot, OfferingBook& book, EventLog& events,
          const base::Clock& clock);

  // Made anew if the fleet has changed, so that an accepted write shows at once.
  std::shared_ptr<const Plan> Current();

  // A loop begins with Refresh, and goes on to list the groups. A client that only lists them
  // begins one each time.
  void OnRefresh();
  void OnListing();
  int64_t loops() const { return loops_; }

  // See Inputs::with_devices.
  void SetSlicesReadable(bool readable);
  void OnDevices(const InstanceId& machine);

 private:
  Inputs Gather() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void BeginLoop() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::vector<Rule> rules_;
  const Snapshot& snapshot_;
  OfferingBook& book_;
  EventLog& events_;
  const base::Clock& clock_;
  std::atomic<int64_t> loops_ = 0;

  base::Mutex mutex_;
  Progress progress_ ABSL_GUARDED_BY(mutex_);
  bool refreshed_ ABSL_GUARDED_BY(mutex_) = false;
  bool slices_readable_ ABSL_GUARDED_BY(mutex_) = true;
  std::set<InstanceId> with_devices_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Plan> plan_ ABSL_GUARDED_BY(mutex_);
  // Of the inputs that it was made from.
  int64_t version_ ABSL_GUARDED_BY(mutex_) = -1;
  absl::Time gathered_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
