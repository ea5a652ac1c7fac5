// Connects one node group to the world: it carries out the group's actions through the backend,
// publishes its view, and makes callers wait for verdicts. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "provider/config/discovery.h"
#include "provider/groups/node_matcher.h"
#include "provider/groups/reconciler.h"
#include "provider/groups/snapshot.h"
#include "provider/groups/status.h"
#include "provider/pools/backend.h"

namespace provider {

enum class Load { kUntried, kUnreachable, kRefused, kLoaded };
Load LoadOf(const absl::Status& read);

class ManagedPool final : public Job {
 public:
  // Shared by all pools, and outlives them.
  struct Context {
    Cloud& cloud;
    const ocisdk::Clock& clock;
    Snapshot& snapshot;
    Reconciler& reconciler;
    // After each poll, whether it worked or not. No lock is held.
    std::function<void(const ManagedPool&)> on_poll;
  };

  ManagedPool(const PoolSpec& spec, std::shared_ptr<const Policy> policy, const Context& context);

  void Reconfigure(const PoolSpec& spec, const std::shared_ptr<const Policy>& policy);
  // The pool is no longer ours. What it was owed is dropped, and nothing more is published.
  void Retire();

  // Each returns by `deadline`. OK means that OCI took the request, or that it is owed.
  absl::Status Increase(int delta, absl::Time deadline);
  absl::Status DecreaseTarget(int delta, absl::Time deadline);
  absl::Status Delete(const std::vector<Victim>& victims, absl::Time deadline);
  void ForgetUnsentRemovals();

  // False if the Node cannot be that machine's.
  bool Present(const InstanceId& instance, absl::string_view provider_id);
  // Warns, once, if a real Node's HAMi inventory has less than the template's.
  void CheckInventory(const NodeRef& node, const NodeTemplate& promised);
  // A Node that matched nothing may be in this pool.
  void Suspect(absl::string_view provider_id, absl::string_view name);
  // Reads the pool again if a listing disagrees with the last read. Null: it was not listed.
  void CompareWithListing(const PoolSummary* listed);
  // Whether OCI failed to answer the last listing.
  void SetOutage(bool outage);

  PoolStatus Status() const;
  PoolSummary summary() const;
  Load load() const;
  bool OwesWrites() const;
  // The compartment is empty until the pool has loaded.
  Place place() const;

  Due NextDue() const override;
  void RunTurn() override;

 private:
  using Request = std::function<absl::StatusOr<NodeGroup::Ticket>(absl::Time now)>;

  absl::Status Submit(const std::string& what, absl::Time deadline, const Request& request);
  absl::Status LookBeforeGrowing(int delta, absl::Time deadline);
  void Read(ReadFor purpose);
  void Write(const std::string& what, const absl::StatusOr<ocisdk::ReplyInfo>& result);

  // These need mutex_.
  void TakeDescription(const absl::StatusOr<PoolDescription>& description);
  // True if the outcome differs in kind from the last, and so is worth a log line.
  bool Note(const absl::Status& outcome, std::optional<Trouble>& trouble) const;
  void RebuildProfile();
  void Publish();

  const PoolId id_;
  const Context& context_;
  // Used only by the turn in progress.
  const std::unique_ptr<PoolBackend> backend_;

  std::atomic<bool> inventory_checked_ = false;

  // Never held across a call to OCI or to the reconciler.
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const Policy> policy_;
  PoolSpec spec_;
  bool retired_ = false;
  NodeGroup group_;
  Load load_ = Load::kUntried;
  PoolSummary summary_;
  absl::StatusOr<PoolDescription> description_;
  std::shared_ptr<const PoolProfile> profile_;
  absl::Time observed_;
  // By a listing that showed no change.
  absl::Time confirmed_;
  Backoff describe_backoff_{absl::Seconds(5), absl::Minutes(5)};
  std::optional<Trouble> read_trouble_;
  std::optional<Trouble> write_trouble_;
  std::set<std::string> suspects_;
};

}  // namespace provider
