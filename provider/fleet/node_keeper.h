// Patches Nodes in the background. The autoscaler sends every Node each loop, so no watch is
// needed: one that lacks something is queued, read from the API server and patched. Thread-safe.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "base/backoff.h"
#include "base/mutex.h"
#include "provider/cluster/kube_access.h"
#include "provider/cluster/node_patch.h"
#include "provider/fleet/fleet.h"

namespace provider {

class NodeKeeper final : public base::Job {
 public:
  // Nodes that need a periodic look get one every `interval`.
  NodeKeeper(KubeAccess access, absl::Duration interval, http::Transport& transport, Cloud& cloud,
             Fleet& fleet, const base::Clock& clock);

  // A NodeObserver. It never waits for the network.
  void Observe(const NodeRef& node, const GroupMachine& match);

  Due NextDue() const override;
  void RunTurn() override;

 private:
  struct Task {
    std::string node;
    // Empty if the Node is yet to be matched by address.
    InstanceId instance;
    bool only_untaint = false;
  };

  struct Visit {
    // The infinite future while the Node is queued.
    absl::Time time = absl::InfinitePast();
    bool failed = false;
  };

  absl::Status Reconcile(const Task& task);
  absl::Status Send(const std::string& node, bool status, const std::string& patch);
  std::vector<GroupMachine> Candidates() const;
  // Those that have one of the Node's addresses.
  absl::StatusOr<std::vector<GroupMachine>> AtAddressOf(const Node& node,
                                                        std::vector<GroupMachine> candidates);

  const KubeAccess access_;
  const absl::Duration interval_;
  http::Transport& transport_;
  Cloud& cloud_;
  Fleet& fleet_;
  const base::Clock& clock_;

  mutable base::Mutex mutex_;
  std::deque<Task> queue_ ABSL_GUARDED_BY(mutex_);
  // By Node name.
  std::map<std::string, Visit> visits_ ABSL_GUARDED_BY(mutex_);

  // Used only by the turn in progress.
  absl::Time not_before_ = absl::InfinitePast();
  base::Backoff backoff_{absl::Milliseconds(200), absl::Seconds(30)};
  std::map<InstanceId, std::vector<std::string>> addresses_;
};

}  // namespace provider
