// What makes the autoscaler refuse to drain a node, or the API server refuse an eviction. It
// borrows its arguments. Not thread-safe.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/config/autoscaler_args.h"
#include "provider/model/workloads.h"

namespace provider {

class DrainRules {
 public:
  DrainRules(const Objects<DisruptionBudget>& budgets, const AutoscalerArgs& autoscaler,
             absl::Time wall_now);

  // Of a pod that a drain would evict. Empty if there is none.
  std::string ObstacleIn(const Pod& pod) const;
  // The pod is about to be evicted, which its budget may not show yet.
  void Spend(const Pod& pod);

 private:
  std::vector<const DisruptionBudget*> BudgetsOf(const Pod& pod) const;
  // Empty if the autoscaler would go on to evict it.
  std::string RefusalOf(const Pod& pod, bool has_budget) const;

  const AutoscalerArgs& autoscaler_;
  const absl::Time wall_now_;
  // By namespace.
  std::map<std::string, std::vector<const DisruptionBudget*>> budgets_;
  std::map<const DisruptionBudget*, int> spent_;
};

}  // namespace provider
