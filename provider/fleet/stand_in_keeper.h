// Lets a resource claim wake an empty pool. The protocol's templates carry no devices, so it
// publishes a stand-in ResourceSlice for each such pool, which only that pool's template matches.
// But for a clean-up at the start, it acts only after a loop of the autoscaler, so a replica that
// stands by leaves the leader's stand-ins alone. Not thread-safe.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "provider/cluster/cluster.h"
#include "provider/cluster/resource_slices.h"
#include "provider/fleet/fleet.h"

namespace provider {

// Those whose nodes have a DRA driver.
GroupViews DraGroups(const Fleet& fleet);

class StandInKeeper {
 public:
  // `owner` is as for ResourceSlices::Create. The references must outlive the keeper.
  StandInKeeper(const Cluster& cluster, std::string owner, Fleet& fleet, const base::Clock& clock)
      : cluster_(cluster),
        slices_(cluster.access, cluster.transport),
        owner_(std::move(owner)),
        fleet_(fleet),
        clock_(clock) {}

  // Carries out the plan.
  void Step();
  // Warns as Step would if slices cannot be read, without writing.
  void Probe();

 private:
  absl::Status List();
  absl::Status CleanUp();
  absl::Status Publish(const std::vector<StandIn>& stand_ins);
  void Report(const absl::Status& status);

  const Cluster& cluster_;
  const ResourceSlices slices_;
  const std::string owner_;
  Fleet& fleet_;
  const base::Clock& clock_;
  bool cleaned_ = false;
  int64_t last_loop_ = 0;
  absl::Time list_due_ = absl::InfinitePast();
  std::set<std::string> existing_;
};

}  // namespace provider
