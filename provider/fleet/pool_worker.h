// One pool's job in the work queue. It carries out its group's actions through the backend, and
// gives the group a profile of the pool. Thread-safe.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "provider/fleet/boot_cache.h"
#include "provider/fleet/profile_cache.h"
#include "provider/fleet/registry/node_registry.h"
#include "provider/fleet/shared_group.h"
#include "provider/fleet/status.h"
#include "provider/oci/backend.h"
#include "provider/oci/family_cloud.h"

namespace provider {

// How a read went, or that there has been none.
enum class SyncState { kUntried, kUnreachable, kRefused, kLoaded };
SyncState SyncStateOf(const std::optional<absl::Status>& read);

// Is asked about a drained Node, by name, just before each attempt to remove its machine. ABORTED
// if it is back at work; any other error if nobody can tell at the moment.
using DrainCheck = std::function<absl::Status(const InstanceId&, const std::string& node)>;

class PoolWorker final : public base::Job {
 public:
  // Shared by all workers, and outlives them.
  struct Context {
    Cloud& cloud;
    const base::Clock& clock;
    Snapshot& snapshot;
    NodeRegistry& nodes;
    base::WorkQueue& queue;
    EventLog& events;
    // Null only if the settings never have a family.
    FamilyCloud* families;
    DrainCheck check_drained;
    // Held while a member decides on a write, so that two cannot both have their family's last
    // room.
    base::Mutex& family_mutex;
    BootCache& boots;
  };
  // Is told how each poll went. No lock is held.
  using PollObserver = std::function<void(const PoolWorker&, SyncState)>;

  PoolWorker(const GroupId& id, const DesiredGroup& desired, const FleetInputs& inputs,
             const Context& context, PollObserver on_poll);

  const GroupId& id() const { return group_.id(); }
  // Empty for a member that has none yet.
  PoolId pool() const { return member_ ? member_->pool() : pool_; }
  // Null unless it is a member.
  std::shared_ptr<const MemberSpec> member() const { return member_ ? member_->spec() : nullptr; }
  // False if that needs another worker, though the group's id is the same.
  bool Serves(const DesiredGroup& desired) const {
    return desired.family == family_ && desired.retired == retired_ &&
           (!member_ || desired.continues);
  }
  SharedGroup& group() { return group_; }
  // Stays kLoaded once the pool has been read. Takes no lock.
  SyncState sync() const { return sync_; }

  // Those of `successors` that have its pool or its id carry on with what it owed. They must not
  // have run yet.
  void Leave(const std::vector<std::shared_ptr<PoolWorker>>& successors);

  void Reconfigure(const DesiredGroup& desired, const FleetInputs& inputs);
  // Reads the pool again if a listing disagrees with the last read, or if the instances that the
  // read awaited have come. Null: the pool was not listed.
  void CompareWithListing(const PoolSummary* listed);
  // A Node that matches nothing may be in this pool. Takes no lock of the group's.
  void RequestPoll();

  // Both are empty until the pool has loaded.
  PoolSummary summary() const;
  absl::StatusOr<PoolDescription> description() const;
  PoolKind kind() const { return kind_; }
  ListScope scope() const { return {kind_, summary().compartment}; }
  PoolStatus Status() const;

  Due NextDue() const override;
  void RunTurn() override;

 private:
  std::optional<Action> NextAction(bool only_write);
  SyncState Read(ReadFor purpose);
  void Describe(const PoolReading& reading);
  void Send(const WriteAction& action);

  const PoolId pool_;
  const PoolKind kind_;
  const std::shared_ptr<FamilyMember> member_;
  const std::string family_;
  const bool retired_;
  const Context& context_;
  const PollObserver on_poll_;
  // These two are used only by the turn in progress.
  const std::unique_ptr<PoolBackend> backend_;
  base::Backoff describe_retry_{absl::Seconds(5), absl::Minutes(5)};

  SharedGroup group_;
  std::atomic<SyncState> sync_ = SyncState::kUntried;
  std::atomic<bool> poll_requested_ = false;
  // As the last poll said. Cleared only after that poll has been published.
  std::atomic<bool> awaits_instances_ = true;
  base::AtomicTime last_read_{absl::UnixEpoch()};
  base::AtomicTime server_time_{absl::UnixEpoch()};
  // By a listing that showed no change.
  base::AtomicTime last_confirmed_{absl::UnixEpoch()};

  // Taken before the group's lock, and held while a profile is built.
  mutable base::Mutex mutex_;
  PoolSpec spec_ ABSL_GUARDED_BY(mutex_);
  ProfileCache profiles_ ABSL_GUARDED_BY(mutex_);
  // It has a view from the pool's last group, even before its own first read.
  bool took_over_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace provider
