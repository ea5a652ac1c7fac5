// What is under way in one pool, and so is carried from one loop to the next. Time is passed in.
// Not thread-safe.
#pragma once

#include <limits>
#include <set>
#include <string>
#include <vector>

#include "provider/plan/arrivals.h"
#include "provider/plan/forgotten_machines.h"
#include "provider/plan/kept_copy.h"
#include "provider/plan/zone_search.h"

namespace provider {

// What someone should look into.
struct PoolHealth {
  // A line for each kind of problem that there is.
  std::vector<std::string> Describe() const;

  // By name. They have been Ready, or have had the time to be.
  std::vector<std::string> unready_nodes;
  // By name. They have fewer devices than the template.
  std::vector<std::string> faulty_nodes;
  std::vector<InstanceId> unregistered;
};

class PoolProgress {
 public:
  // Once for each loop.
  void Step(const GroupView& pool, const Loop& loop);

  // Each of these takes the pool as it is now, which may have changed since the step.

  // The machines whose Nodes the autoscaler must not copy.
  std::set<InstanceId> SetAside(const GroupView& pool) const;
  // See Arrivals.
  std::set<InstanceId> Held(const GroupView& pool) const;
  // A Node may be starting, and the next step must see it no later than the autoscaler does.
  bool AwaitsNodes(const GroupView& pool) const;
  // OKE refills a retired pool from the old copy. Such launches are shown as failed, so that the
  // autoscaler deletes them. Empty if there are none.
  std::optional<GroupView> WithRefillsFailed(const GroupView& pool) const;

  // From 1.36 on, the autoscaler waits only for machines that it has asked for itself. These were
  // on their way when it started, and stand for its next growth of the pool.
  int unclaimed() const { return unclaimed_; }
  void Unclaim() { unclaimed_ = coming_; }
  int Claim() { return std::exchange(unclaimed_, 0); }

  // See ForgottenMachines.
  bool has_forgotten_machines() const { return forgotten_.any(); }
  void OnGrowthRefused() { forgotten_.OnGrowthRefused(); }

  // The pool's options must wait, or they would take away a Node's start-up allowance.
  bool withholds_options() const { return withholds_options_; }
  // The pool is full, and a pending pod fits its new nodes and none of its old ones.
  bool needs_surge() const { return needs_surge_; }

  const Arrivals& arrivals() const { return arrivals_; }
  const KeptCopy& copy() const { return copy_; }
  const ZoneSearch& zones() const { return zones_; }
  const PoolHealth& health() const { return health_; }

 private:
  void ExamineNodes(const GroupView& pool, const Loop& loop, KeptCopy::Facts& facts);

  Arrivals arrivals_;
  ZoneSearch zones_;
  KeptCopy copy_;
  ForgottenMachines forgotten_;
  PoolHealth health_;
  // For what their Nodes show, and for any reason.
  std::set<InstanceId> misleading_;
  std::set<InstanceId> aside_;
  int coming_ = 0;
  int unclaimed_ = 0;
  int target_ = std::numeric_limits<int>::max();
  bool growing_ = false;
  // How a new Node is answered for depends on what it has.
  bool depends_on_nodes_ = false;
  bool was_full_ = false;
  bool withholds_options_ = false;
  bool needs_surge_ = false;
};

}  // namespace provider
