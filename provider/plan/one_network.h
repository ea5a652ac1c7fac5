// Keeps one scale-up in one compute cluster. The Nodes' label does that too, but the autoscaler
// overlooks it if the user has named balancing labels, and Nodes may not be patched. Not
// thread-safe.
#pragma once

#include "provider/model/group_view.h"

namespace provider {

class OneNetwork {
 public:
  // Once for each loop.
  void Step() { ++loops_since_; }

  // False if the autoscaler has grown another compute cluster in this loop, and so is balancing.
  bool Admits(const GroupView& pool) {
    // It grows any number of pools to their minimums at once.
    if (pool.profile->compute_cluster.empty() || pool.target < pool.limits.min) return true;
    split_ = loops_since_ == 0 && pool.profile->compute_cluster != chosen_;
    if (!split_) chosen_ = pool.profile->compute_cluster;
    loops_since_ = 0;
    return !split_;
  }

  // After a refusal, the rest of the pods are to follow the first.
  bool Bars(const GroupView& pool) const {
    return split_ && loops_since_ <= kLoopsToFollow && !pool.profile->compute_cluster.empty() &&
           pool.profile->compute_cluster != chosen_;
  }

 private:
  static constexpr int kLoopsToFollow = 3;

  std::string chosen_;
  int64_t loops_since_ = 1;
  bool split_ = false;
};

}  // namespace provider
