// Gathers what has been observed and keeps the plan that follows from it. Only a loop of the
// autoscaler moves anything on, so a replica that stands by starts nothing. Thread-safe.
#pragma once

#include <atomic>

#include "provider/fleet/event_log.h"
#include "provider/fleet/offering_book.h"
#include "provider/fleet/snapshot.h"
#include "provider/plan/plan.h"
#include "provider/replacement/search/inputs.h"

namespace provider {

class Planner {
 public:
  // Fills in what is known of the Nodes and pods. It may wait that long for the watch to catch up.
  using Look = std::function<void(Loop&, absl::Duration patience)>;

  // The references but the first must outlive it. `on_loop` is called once each has begun.
  Planner(const Settings& settings, const Snapshot& snapshot, OfferingBook& book, EventLog& events,
          const base::Clock& clock, Look look, std::function<void()> on_loop);

  // Made anew if the fleet has changed, so that an accepted write shows at once.
  std::shared_ptr<const Plan> Current();

  // A loop begins with Refresh, and goes on to list the groups. A client that only lists them
  // begins one each time. While a Node is starting or being replaced, Refresh may wait for up to
  // `patience`.
  void OnRefresh(absl::Duration patience = absl::ZeroDuration());
  std::shared_ptr<const Plan> OnListing();
  // Whether the last listing had the group. True before the first.
  bool WasListed(const GroupId& group);

  void OnNewAutoscaler();
  void SetTraits(const AutoscalerTraits& traits);

  // See InheritedDrains.
  bool RefusesDeletion(const InstanceId& machine, const MatchedNodes* nodes);
  // See OneNetwork.
  bool KeepsToOneNetwork(const GroupView& pool);
  void OnGrowthRefused(const GroupId& pool);
  // How many of a growth's machines are on their way already. See PoolProgress::unclaimed.
  int Claim(const GroupId& pool);

  // Runs `use` under the lock. It must not block. What it changes shows from the next loop.
  template <typename Use>
  auto WithReplacements(Use use) {
    const base::MutexLock lock(mutex_);
    return use(progress_.replacements);
  }
  void SetGrowths(std::vector<PlannedGrowth> growths);
  // Without the workloads and what the settings give.
  SearchInputs InputsForSearch(std::shared_ptr<const MatchedNodes> nodes);

  int64_t loops() const { return loops_; }

 private:
  Inputs Gather() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool AwaitsNodes();
  void BeginLoop(absl::Duration patience, bool refreshed);
  void TakeLoop(Loop& loop, bool refreshed);

  const std::vector<Rule> rules_;
  const Snapshot& snapshot_;
  OfferingBook& book_;
  EventLog& events_;
  const base::Clock& clock_;
  const Look look_;
  const std::function<void()> on_loop_;
  const std::string gpu_label_;
  const std::vector<std::string> startup_taints_;
  std::atomic<int64_t> loops_ = 0;

  base::Mutex mutex_;
  Progress progress_ ABSL_GUARDED_BY(mutex_);
  bool refreshed_ ABSL_GUARDED_BY(mutex_) = false;
  bool new_autoscaler_ ABSL_GUARDED_BY(mutex_) = false;
  AutoscalerTraits traits_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::string> warned_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Plan> plan_ ABSL_GUARDED_BY(mutex_);
  // As of the last listing.
  std::shared_ptr<const Plan> shown_ ABSL_GUARDED_BY(mutex_);
  std::optional<std::set<GroupId>> listed_ ABSL_GUARDED_BY(mutex_);
  // Of the inputs that the plan was made from.
  int64_t version_ ABSL_GUARDED_BY(mutex_) = -1;
  absl::Time gathered_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
