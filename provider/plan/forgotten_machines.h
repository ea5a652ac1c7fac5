// From 1.36 on, a growth that fails makes the autoscaler forget all that is coming to the pool.
// This follows what is left of the earlier growths. Not thread-safe.
#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "provider/plan/arrivals.h"

namespace provider {

class ForgottenMachines {
 public:
  // Once for each loop. `waiting` counts the pool's slots that have not failed.
  void Step(const GroupView& pool, int waiting, const Arrivals& arrivals, const Loop& loop) {
    // The autoscaler may have deleted the failed slots before a loop could see them.
    const absl::Time shortage = pool.shortage ? pool.shortage->time : absl::InfinitePast();
    const bool refused = std::exchange(refused_, false);
    const bool failed =
        refused || slots_ > 0 || shortage > last_shortage_ || waiting < std::ssize(pool.slots);
    slots_ = refused ? waiting : std::min(slots_, waiting);
    last_shortage_ = shortage;
    const std::set<InstanceId> before = std::exchange(machines_, {});
    for (const MachineView& machine : *pool.machines) {
      if (!machine.error && arrivals.IsComing(machine.id) &&
          (before.contains(machine.id) || (failed && !loop.HasNode(machine.id))))
        machines_.insert(machine.id);
    }
  }

  void OnGrowthRefused() { refused_ = true; }
  bool any() const { return !machines_.empty() || slots_ > 0; }

 private:
  std::set<InstanceId> machines_;
  int slots_ = 0;
  bool refused_ = false;
  absl::Time last_shortage_ = absl::InfinitePast();
};

}  // namespace provider
