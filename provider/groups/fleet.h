// All the pools that this process manages. It is what the gRPC service talks to. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "provider/groups/managed_pool.h"
#include "provider/groups/pool_watcher.h"
#include "provider/groups/unmatched_nodes.h"

namespace provider {

using PoolMap = std::map<PoolId, std::shared_ptr<ManagedPool>>;

// Is shown each real Node, on the caller's thread. For one that is none of ours, the machine's
// instance is empty and the group null.
using NodeObserver = std::function<void(const NodeRef&, const MachineKeys&,
                                        const std::shared_ptr<const GroupView>&)>;

class Fleet {
 public:
  // Starts reading the pools. `cloud` and `clock` must outlive the fleet.
  Fleet(std::shared_ptr<const Policy> policy, Cloud& cloud, const ocisdk::Clock& clock);

  // Pools join, leave and change to match.
  void SetPolicy(std::shared_ptr<const Policy> policy);
  // For other background work, which then shares the bound on calls in flight.
  Reconciler& reconciler() { return reconciler_; }
  const Snapshot& snapshot() const { return snapshot_; }

  // UNAVAILABLE until every pool has been tried, since an empty answer would be a lie.
  absl::Status AwaitFirstSync(absl::Time deadline);
  bool synced() const { return synced_; }
  FleetStatus Status() const;
  // True once nothing is owed to OCI.
  bool AwaitOwedWrites(absl::Time deadline, ocisdk::Clock& clock) const;

  // None of these waits for OCI.
  std::vector<std::shared_ptr<const GroupView>> Groups() const;
  absl::StatusOr<std::shared_ptr<const GroupView>> Group(const PoolId& id) const;
  // Null for a Node that is none of ours. Also notes that a real Node exists, and its spelling.
  std::shared_ptr<const GroupView> GroupForNode(const NodeRef& node,
                                                const NodeObserver& observer = {});
  // Of a real Node or a template.
  absl::StatusOr<double> HourlyPrice(const NodeRef& node) const;
  // The autoscaler is stopping or has just started.
  void ForgetUnsentRemovals();

  absl::Status Increase(const PoolId& id, int delta, absl::Time deadline);
  absl::Status DecreaseTarget(const PoolId& id, int delta, absl::Time deadline);
  absl::Status Delete(const PoolId& id, const std::vector<NodeRef>& nodes, absl::Time deadline);

 private:
  PoolMap Pools() const;
  // Null unless the pool has loaded.
  std::shared_ptr<ManagedPool> Find(const PoolId& id) const;
  absl::Status NoSuchGroup(const PoolId& id) const;
  void OnPoll(const ManagedPool& pool);
  void OnListing(const Place& place, const absl::StatusOr<std::vector<PoolSummary>>& listing);
  // These need membership_mutex_.
  void UpdateMembership();
  void Watch(const Place& place, absl::Duration first_delay);
  void CheckFirstSync();
  std::set<std::string> Warnings() const;

  Snapshot snapshot_;
  UnmatchedNodes unmatched_;
  const ManagedPool::Context context_;

  // Held while deciding which pools are ours. Taken before any other lock, and never by an RPC.
  mutable std::mutex membership_mutex_;
  std::shared_ptr<const Policy> policy_;
  struct Watched {
    const Job* job = nullptr;
    std::optional<absl::Status> outcome;
  };
  std::map<Place, Watched> watched_;
  // The last good one of each.
  Listings listings_;
  std::map<PoolId, absl::Time> retired_;
  std::set<std::string> discovery_warnings_;
  std::set<std::string> logged_warnings_;

  mutable std::mutex mutex_;
  std::condition_variable sync_changed_;
  std::atomic<bool> synced_ = false;
  PoolMap pools_;

  // Last, so that its threads end before anything that they use.
  Reconciler reconciler_;
};

}  // namespace provider
