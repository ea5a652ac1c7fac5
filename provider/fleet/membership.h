// Polls the listings, and keeps a worker for each group that they, the families' bases and the
// settings call for. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "base/poller.h"
#include "provider/fleet/base_reader.h"
#include "provider/fleet/first_sync.h"
#include "provider/fleet/offering_book.h"
#include "provider/fleet/pool_worker.h"

namespace provider {

using Workers = std::map<GroupId, std::shared_ptr<PoolWorker>>;

// What is known of the families with requirements.
struct LadderFacts {
  FleetInputs inputs;
  std::vector<std::shared_ptr<const ResolvedFamily>> families;
  // See Desired.
  std::vector<PoolSummary> empty_pools;
};

class Membership {
 public:
  // The arguments must outlive it, and it the queue's threads.
  Membership(const PoolWorker::Context& context, FirstSync& first_sync, OfferingBook& book,
             std::shared_ptr<const LearntTemplates> learnt);

  // Pools join, leave and change to match.
  void SetConfig(std::shared_ptr<const Config> config);
  void SetLearnt(std::shared_ptr<const LearntTemplates> learnt);
  std::shared_ptr<const LearntTemplates> learnt() const;

  // See FleetFacts.
  void SetShortList(std::set<GroupId> members);
  LadderFacts Ladders() const;

  // A Node of this cluster says that a family made its pool. That is believed if the pool has the
  // Node's machine. Never waits for a decision to be made.
  void Seek(const PoolId& pool, absl::string_view provider_id);

  // Never waits for a decision to be made.
  std::shared_ptr<const Workers> workers() const;
  FleetStatus Status() const;

 private:
  using Listing = std::vector<PoolSummary>;

  absl::StatusOr<Listing> List(const ListScope& scope, bool was_failing) const;
  BaseReader::Circumstances CircumstancesOf(const std::string& family) const;
  bool OwesWrites(const std::string& family) const;
  void OnListing(const ListScope& scope, const base::Polled<Listing>& listing);
  void OnBase(const std::string& family, const PoolSummary& base);
  void OnResolution(const std::string& family, std::shared_ptr<const ResolvedFamily> resolved,
                    const std::optional<absl::Status>& outcome);
  // A pool, and the provider id of a Node that names it.
  using Claim = std::pair<PoolId, std::string>;
  // The result is blank if the claim is false, or is no news.
  absl::StatusOr<PoolSummary> Verify(const Claim& claim) const;
  void OnSought(const base::Polled<PoolSummary>& read);
  void OnPoll(const PoolWorker& worker, SyncState sync);
  bool HasNewPool(const PoolWorker& worker) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  bool IsDeleted(const PoolWorker& member, SyncState sync) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // True if that changes what is listed.
  bool TakeRead(const PoolWorker& worker) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TakeListing(const ListScope& scope, const base::Polled<Listing>& listing)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Watch(const ListScope& scope, absl::Duration first_delay)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Update() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void UpdateFacts() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void UpdateWorkers() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // These and Status are in membership_status.cc.
  void ReportUnread() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReportFirstSync() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::set<std::string> Warnings() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<FamilyStatus> Families() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const PoolWorker::Context& context_;
  FirstSync& first_sync_;
  OfferingBook& book_;
  base::Poller<ListScope, Listing> listings_;
  BaseReader bases_;
  // Each is read until that has worked once.
  base::Poller<Claim, PoolSummary> sought_;

  // Taken before any other lock, and never by an RPC.
  mutable base::Mutex mutex_;
  std::shared_ptr<const Config> config_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const LearntTemplates> learnt_ ABSL_GUARDED_BY(mutex_);
  FleetFacts facts_ ABSL_GUARDED_BY(mutex_);
  std::set<PoolId> found_ ABSL_GUARDED_BY(mutex_);
  Desired desired_ ABSL_GUARDED_BY(mutex_);
  // When each left whose last view is still published.
  std::map<GroupId, absl::Time> left_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> logged_warnings_ ABSL_GUARDED_BY(mutex_);

  mutable base::Mutex workers_mutex_;
  std::shared_ptr<const Workers> workers_ ABSL_GUARDED_BY(workers_mutex_) =
      std::make_shared<Workers>();
};

}  // namespace provider
