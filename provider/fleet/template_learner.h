// Learns templates in the background. Of the Nodes that the autoscaler asks about, it reads a few
// of each pool's newest from the API server, and gives what they show to the fleet and to the
// store. Thread-safe.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/cluster/template_store.h"
#include "provider/fleet/fleet.h"
#include "provider/templates/node_samples.h"

namespace provider {

// Adds the Node, unless its machine may have been launched before its pool last changed.
void Sample(const Fleet& fleet, const Node& node, absl::Time wall_now, NodeSamples& samples,
            std::vector<std::string> devices = {});

class TemplateLearner final : public base::Job {
 public:
  static constexpr size_t kWatchedPerPool = 5;

  // The references must outlive the learner.
  TemplateLearner(KubeAccess access, http::Transport& transport, const TemplateStore& store,
                  Fleet& fleet, const base::Clock& clock);

  // A NodeObserver. It never waits for the network.
  void Observe(const NodeRef& node, const GroupMachine& match);

  Due NextDue() const override;
  void RunTurn() override;

 private:
  struct Watched {
    InstanceId machine;
    std::string node;
    absl::Time born;
    absl::Time last_asked_about;
    absl::Time next_look = absl::InfinitePast();
  };

  // Stops watching those that have gone. Returns the one most in need of a look, if any is due.
  std::optional<Watched> Choose(absl::Time now);
  // Returns how long to wait before the next.
  absl::Duration Look(const Watched& watched);
  std::vector<std::string> DevicesOf(const Node& node) const;
  absl::Status Synchronise();

  const KubeAccess access_;
  http::Transport& transport_;
  const TemplateStore& store_;
  Fleet& fleet_;
  const base::Clock& clock_;

  mutable base::Mutex mutex_;
  std::map<GroupId, std::vector<Watched>> watched_ ABSL_GUARDED_BY(mutex_);
  std::vector<InstanceId> retired_ ABSL_GUARDED_BY(mutex_);
  absl::Time look_due_ ABSL_GUARDED_BY(mutex_) = absl::InfiniteFuture();

  // Used only by the turn in progress.
  NodeSamples samples_;
  absl::Time not_before_ = absl::InfinitePast();
  absl::Time store_due_ = absl::InfinitePast();
  bool store_failing_ = false;
  bool look_failing_ = false;
};

}  // namespace provider
