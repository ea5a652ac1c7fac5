// The looks that were taken at real Nodes, and the templates that follow from them. It has no I/O
// and no clock. Not thread-safe.
#pragma once

#include <map>
#include <vector>

#include "provider/model/node.h"
#include "provider/model/observation.h"
#include "provider/templates/learnt.h"

namespace provider {

class NodeSamples {
 public:
  // A Node is fresh for this long after it registers. What comes later was added to that Node.
  static constexpr absl::Duration kFreshFor = absl::Minutes(15);

  // The Node's machine must have been launched from the pool as described. A Node that is not Ready
  // shows only its taints. `now` is the calendar's time, here and below.
  void Add(const PoolSummary& summary, const PoolDescription& pool, const InstanceId& machine,
           const Node& node, absl::Time now, std::vector<std::string> devices = {});
  // Its Node will not be looked at again. It counts until a few more have followed it, unless it
  // had far less memory than another.
  void Retire(const InstanceId& machine, absl::Time now);
  // One Node with far less memory than its shape may have been faulty, and would keep larger pods
  // from ever waking the pool. So if no other has been seen, it is forgotten once it has gone.
  void ForgetFaulty(const PoolSummary& summary, const PoolDescription& pool, absl::Time now);

  // What an earlier run or another replica learnt. The newer of two for one key wins.
  void Restore(const LearntTemplates& stored);

  const LearntTemplates& templates() const { return templates_; }

 private:
  struct Sample {
    // Empty once it is retired, and for what was restored.
    InstanceId machine;
    LearntTemplate seen;
  };

  static LearntTemplate Combine(const std::vector<Sample>& samples);
  void Recompute(const TemplateKey& key, absl::Time now);

  // Oldest first.
  std::map<TemplateKey, std::vector<Sample>> samples_;
  LearntTemplates templates_;
  // From the first look at each Node, Ready or not.
  std::map<InstanceId, Taints> born_with_;
};

}  // namespace provider
