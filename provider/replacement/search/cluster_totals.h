// The cluster's size, as the autoscaler's limits on the whole count it. The provider's own
// purchases would bypass those. Value type.
#pragma once

#include <string>

#include "provider/config/autoscaler_args.h"
#include "provider/replacement/situation.h"

namespace provider {

class ClusterTotals {
 public:
  // With the machines that have no Node yet.
  explicit ClusterTotals(const Situation& situation);

  // The limit that so many more of that node would pass. Empty if there is none.
  std::string Exceeded(const AutoscalerArgs& limits, const NodeTemplate& node, int count) const;
  // The same, for a lower limit without this one.
  std::string Undercut(const AutoscalerArgs& limits, const Node& node) const;

 private:
  void Add(const Resources& capacity, int count);

  int nodes_ = 0;
  double cores_ = 0;
  double memory_gib_ = 0;
};

}  // namespace provider
