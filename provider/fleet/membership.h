// Decides, from the settings, the listings and the families' plans, which groups there are, and
// keeps a worker for each. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "provider/fleet/first_sync.h"
#include "provider/fleet/pool_worker.h"

namespace provider {

using Workers = std::map<GroupId, std::shared_ptr<PoolWorker>>;

class Membership {
 public:
  // The arguments must outlive it, and it the reconciler's threads.
  Membership(const PoolWorker::Context& context, FirstSync& first_sync,
             std::shared_ptr<const LearntTemplates> learnt)
      : context_(context), first_sync_(first_sync), learnt_(std::move(learnt)) {}

  // Pools join, leave and change to match.
  void SetConfig(std::shared_ptr<const Config> config);
  void SetLearnt(std::shared_ptr<const LearntTemplates> learnt);
  std::shared_ptr<const LearntTemplates> learnt() const;
  // Never waits for a decision to be made.
  std::shared_ptr<const Workers> workers() const;
  FleetStatus Status() const;

 private:
  struct Watched {
    const base::Job* job = nullptr;
    // Of the last listing.
    std::optional<absl::Status> outcome;
  };

  void OnPoll(const PoolWorker& worker, SyncState load);
  void OnListing(const ListScope& place, const absl::StatusOr<std::vector<PoolSummary>>& listing);
  void OnPlan(const Config* config, const std::string& family,
              const absl::StatusOr<std::shared_ptr<const ResolvedFamily>>& plan);
  bool IsDeleted(const PoolWorker& member, SyncState load) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::map<GroupId, Assignment> Assignments() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TakeListing(const ListScope& place, std::vector<PoolSummary> listing)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Update() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void UpdateWorkers(const std::map<GroupId, Assignment>& wanted)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Watch(const ListScope& place, absl::Duration first_delay)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReportFirstSync() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<FamilyStatus> Families() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::set<std::string> Warnings() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const PoolWorker::Context& context_;
  FirstSync& first_sync_;

  // Taken before any other lock, and never by an RPC.
  mutable base::Mutex mutex_;
  std::shared_ptr<const Config> config_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const LearntTemplates> learnt_ ABSL_GUARDED_BY(mutex_);
  std::map<ListScope, Watched> watched_ ABSL_GUARDED_BY(mutex_);
  // The last good one of each. A pool of ours that it left out is carried over from the one before,
  // and is in `unlisted_`, until a read of that pool says whether it is still there.
  Listings listings_ ABSL_GUARDED_BY(mutex_);
  std::map<PoolId, ListScope> unlisted_ ABSL_GUARDED_BY(mutex_);
  FamilyRoll families_ ABSL_GUARDED_BY(mutex_);
  std::vector<const base::Job*> family_watchers_ ABSL_GUARDED_BY(mutex_);
  // When each left whose last view is still published.
  std::map<GroupId, absl::Time> left_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> discovery_warnings_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> logged_warnings_ ABSL_GUARDED_BY(mutex_);

  mutable base::Mutex workers_mutex_;
  std::shared_ptr<const Workers> workers_ ABSL_GUARDED_BY(workers_mutex_) =
      std::make_shared<Workers>();
};

}  // namespace provider
