// Copies the history to Kubernetes Events, in the background: on the Node that an entry names, and
// otherwise on the provider's pod. Thread-safe.
#pragma once

#include <functional>
#include <optional>

#include "base/work_queue.h"
#include "provider/cluster/kube_access.h"
#include "provider/fleet/event_log.h"

namespace provider {

class EventPublisher final : public base::Job {
 public:
  // `in_use` says whether an autoscaler calls this replica. One that stands by publishes nothing,
  // since it takes the leader's changes for someone else's. The references must outlive it.
  EventPublisher(KubeAccess access, const base::Environment& environment,
                 http::Transport& transport, const EventLog& events, std::function<bool()> in_use,
                 const base::Clock& clock);

  Due NextDue() const override { return {.routine = due_}; }
  void RunTurn() override;

 private:
  absl::Status Publish(const EventRecord& record) const;

  const KubeAccess access_;
  // Its name is empty outside a pod.
  const ObjectName pod_;
  const std::string pod_uid_;
  http::Transport& transport_;
  const EventLog& events_;
  const std::function<bool()> in_use_;
  const base::Clock& clock_;

  // Used only by the turn in progress.
  int64_t published_ = 0;
  absl::Time due_ = absl::InfinitePast();
  bool failing_ = false;
};

}  // namespace provider
