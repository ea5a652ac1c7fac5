// All the groups that this process manages. It is what the gRPC service talks to. Thread-safe.
//
// Locks are taken in this order: membership, the families' ceiling or a pool worker, shared group,
// node registry, snapshot. The node index's comes before all but the first. The planner's and the
// admission's come before the offering book's and the snapshot's. None is held across a call to
// OCI.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "provider/cluster/cluster.h"
#include "provider/fleet/admission.h"
#include "provider/fleet/inventory_check.h"
#include "provider/fleet/membership.h"
#include "provider/fleet/node_index.h"
#include "provider/fleet/planner.h"
#include "provider/fleet/warning_board.h"

namespace provider {

class Fleet {
 public:
  struct Options {
    LearntTemplates learnt;
    // Null only if the settings never have a family.
    FamilyCloud* families = nullptr;
    // Null without Kubernetes access.
    const Cluster* cluster = nullptr;
    std::set<FirstSync::Extra> first_sync_extras;
  };

  // Starts reading the pools. `cloud`, `clock` and what the options point to must outlive the
  // fleet.
  Fleet(std::shared_ptr<const Config> config, Cloud& cloud, const base::Clock& clock,
        Options options);
  // Its threads end before anything that they use.
  ~Fleet() { queue_.Stop(); }

  // Pools join, leave and change to match.
  void SetConfig(std::shared_ptr<const Config> config);
  void SetShortList(std::set<GroupId> members) { membership_.SetShortList(std::move(members)); }
  LadderFacts Ladders() const { return membership_.Ladders(); }
  void SetLearnt(std::shared_ptr<const LearntTemplates> learnt) {
    membership_.SetLearnt(std::move(learnt));
  }
  std::shared_ptr<const LearntTemplates> learnt() const { return membership_.learnt(); }
  // Those of ProvisioningRequests, which count as pending though they do not exist yet.
  void SetRequestedPods(Objects<Pod> pods);
  // For other background work, which then shares the bound on calls in flight.
  base::WorkQueue& queue() { return queue_; }
  const Snapshot& snapshot() const { return snapshot_; }
  EventLog& events() { return events_; }
  WarningBoard& warnings() { return warnings_; }
  OfferingBook& book() { return book_; }
  Planner& planner() { return planner_; }
  NodeRegistry& nodes() { return nodes_; }
  NodeIndex& index() { return index_; }
  FirstSync& first_sync() { return *first_sync_; }

  bool has_cluster() const { return cluster_ != nullptr; }

  // Null while the Nodes cannot be read.
  std::shared_ptr<const MatchedNodes> MatchNodes() {
    return cluster_ != nullptr ? index_.Of(cluster_->nodes.objects()) : nullptr;
  }

  absl::Status AwaitFirstSync(absl::Time deadline) { return first_sync_->Await(deadline); }
  bool synced() const { return first_sync_->done(); }
  FleetStatus Status();
  // Without what the plan says.
  absl::StatusOr<PoolStatus> StatusOf(const GroupId& id) const;
  // True once nothing is owed to OCI.
  bool AwaitOwedWrites(absl::Time deadline, base::Clock& clock) const;

  // None of these waits for OCI. The groups are as the autoscaler is to
  // see them, so a pool may be two.
  absl::StatusOr<std::shared_ptr<const GroupView>> Group(const GroupId& id);
  std::vector<InstanceView> Instances(const GroupView& group) const;
  // Null for a Node that is none of ours, or is held. The registry remembers a real Node.
  std::shared_ptr<const GroupView> GroupForNode(const NodeRef& node);
  // Of a real Node or a template. A pool without a price is made dearer than any other.
  absl::StatusOr<double> HourlyPrice(const NodeRef& node) const;

  absl::Status Increase(const GroupId& id, int delta, absl::Time deadline);
  absl::Status DecreaseTarget(const GroupId& id, int delta, absl::Time deadline);
  // The result withdraws what is still unsent of this call, for a caller that misses its answer.
  absl::StatusOr<std::function<void()>> Delete(const GroupId& id, const std::vector<NodeRef>& nodes,
                                               absl::Time deadline);
  // For a replacement, which may take a pool above its maximum.
  absl::Status Order(const Replacement::Order& order, absl::Time deadline);
  // The autoscaler is stopping or has just started, and so will put drained nodes back to work.
  void WithdrawRemovals();
  // It has just started, or taken over from another.
  void OnNewAutoscaler();

 private:
  // Fails unless the pool has loaded.
  absl::StatusOr<std::shared_ptr<PoolWorker>> Find(const GroupId& id) const;
  absl::Status NoSuchGroup(const GroupId& id) const;
  // `surge` is by how much it may pass the pool's maximum.
  absl::Status Grow(PoolWorker& worker, const GroupView& view, int delta, int surge,
                    absl::Time deadline);
  absl::Status CheckInheritedDrains(const std::vector<NodeRef>& nodes);
  // Adds the machines to `deleted` if it succeeds.
  absl::Status DeleteFrom(const GroupId& pool, const std::vector<NodeRef>& nodes,
                          absl::Time deadline, std::set<InstanceId>& deleted);
  void Withdraw(const std::set<InstanceId>& machines, absl::string_view why);
  NodeMatch Identify(const NodeRef& node);
  void Look(Loop& loop, absl::Duration patience);

  const Cluster* const cluster_;
  base::Mutex requested_mutex_;
  Objects<Pod> requested_ ABSL_GUARDED_BY(requested_mutex_);
  Snapshot snapshot_;
  NodeRegistry nodes_{snapshot_};
  EventLog events_{std::bind_front(&NodeRegistry::NodeNameOf, &nodes_)};
  NodeIndex index_;
  InventoryCheck inventories_;
  WarningBoard warnings_;
  OfferingBook book_;
  Planner planner_;
  Admission admission_;
  base::WorkQueue queue_;
  base::Mutex family_mutex_;
  BootCache boots_;
  const PoolWorker::Context context_;
  const std::shared_ptr<FirstSync> first_sync_;
  Membership membership_;
};

}  // namespace provider
