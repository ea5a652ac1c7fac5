#include "provider/plan/zone_search.h"

#include <algorithm>
#include <utility>

namespace provider {
namespace {

// The first may go on dropping the autoscaler's copy of a Node, and one pool is grown in each.
constexpr int kLoopsForAZone = 3;
// A pool's Nodes are set aside during a search, so it is no lasting state for one that has any.
constexpr absl::Duration kBetweenSearches = absl::Minutes(5);
constexpr absl::Duration kAfterBuyingInVain = absl::Hours(1);

}  // namespace

void ZoneSearch::Step(const GroupView& pool, bool growing, const Loop& loop) {
  const bool grown = pool.target > std::exchange(last_target_, pool.target);
  const std::set<std::string>& all = pool.profile->zones;
  if (all.size() < 2 || !loop.pending.zonal || !pool.profile->split_outdated) {
    zones_.clear();
    loops_unhelped_ = 0;
    return;
  }
  growths_ += grown ? 1 : 0;
  if (growing || grown) {
    loops_shown_ = loops_unhelped_ = 0;
    return;
  }
  std::set<std::string> vacant = all;
  for (const MachineView& machine : *pool.machines) {
    if (machine.stays() && !pool.IsUnlikeNewOnes(machine))
      vacant.erase(ZoneOf(machine.availability_domain.str()));
  }
  const bool empty = vacant.size() == all.size();
  if (vacant.contains(zone()) && growths_ >= std::ssize(all))
    given_up_[zone()] = loop.now + kAfterBuyingInVain;
  for (const auto& [other, until] : given_up_) {
    if (loop.now < until) vacant.erase(other);
  }
  if (zones_.empty()) {
    // A pool's own Nodes get the first chance.
    if (loop.now < next_search_ || (!empty && ++loops_unhelped_ < kLoopsForAZone)) return;
    zones_.assign(vacant.rbegin(), vacant.rend());
    loops_shown_ = growths_ = 0;
  } else if (!vacant.contains(zone()) || ++loops_shown_ >= kLoopsForAZone) {
    zones_.pop_back();
    std::erase_if(zones_, [&](const std::string& other) { return !vacant.contains(other); });
    loops_shown_ = growths_ = 0;
    if (zones_.empty() && !empty) next_search_ = loop.now + kBetweenSearches;
  }
}

}  // namespace provider
