// The nodes that pod affinities, anti-affinities and spread constraints leave to one pod. It holds
// until the simulation changes. Not thread-safe.
#pragma once

#include <vector>

#include "provider/scheduling/simulation.h"

namespace provider {

class TopologyFilter {
 public:
  TopologyFilter(Simulation& cluster, const Pod& pod);

  bool Allows(Simulation::NodeIndex host) const;

 private:
  // A node's domain must have between `least` and `most` of some pods.
  struct Bound {
    Bound(Simulation& cluster, const std::string& topology_key);
    // Of a pod on that node, which may be kNowhere.
    void Count(Simulation::NodeIndex host);
    int CountIn(size_t domain) const { return domain < counts.size() ? counts[domain] : 0; }

    const std::vector<size_t>* domains;
    std::vector<int> counts;
    int least = 0;
    int most = 0;
    // A node that is in no domain is ruled out.
    bool needs_domain = false;
  };

  void AddAffinities(Simulation& cluster, const Pod& pod);
  void AddAntiAffinities(Simulation& cluster, const Pod& pod);
  void AddSpread(Simulation& cluster, const Pod& pod, const SpreadConstraint& spread);

  std::vector<Bound> bounds_;
};

}  // namespace provider
