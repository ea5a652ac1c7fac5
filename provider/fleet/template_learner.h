// Learns templates from a few of each pool's newest Nodes, and gives what they show to the fleet
// and to the store. Not thread-safe.
#pragma once

#include "provider/cluster/cluster.h"
#include "provider/cluster/template_store.h"
#include "provider/fleet/fleet.h"
#include "provider/templates/node_samples.h"

namespace provider {

class TemplateLearner {
 public:
  // The references must outlive the learner.
  TemplateLearner(const Cluster& cluster, const TemplateStore& store, Fleet& fleet,
                  const base::Clock& clock);

  void Learn(const std::shared_ptr<const MatchedNodes>& nodes);
  // Reads and writes the store, if that is due. A replica that stands by learns only this way.
  void Synchronise();

 private:
  struct Sampled {
    InstanceId machine;
    absl::Time born;
    std::string resource_version;
    absl::Time next_look = absl::InfinitePast();
  };
  struct Candidate {
    const Node* node;
    GroupMachine match;
  };

  // The candidates are one pool's, newest first.
  void Choose(const std::vector<Candidate>& candidates, std::vector<Sampled>& sampled);
  void Look(const Candidate& candidate, Sampled& sampled);
  absl::Status Store();
  // False if the fleet has them already.
  bool Publish();

  const Cluster& cluster_;
  const TemplateStore& store_;
  Fleet& fleet_;
  const base::Clock& clock_;
  std::map<GroupId, std::vector<Sampled>> sampled_;
  // While the Nodes stay the same there is nothing to do until then.
  std::weak_ptr<const MatchedNodes> last_nodes_;
  absl::Time next_look_;
  NodeSamples samples_;
  absl::Time store_due_ = absl::InfinitePast();
  bool store_failing_ = false;
};

}  // namespace provider
