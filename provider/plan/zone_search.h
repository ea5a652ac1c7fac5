// A template has one zone, and OCI chooses the zone of each machine in a pool that spans several.
// So while a pod that may be bound to a zone is pending, the template shows in turn each zone that
// has no machine. A zone that gets the pool grown stays until a machine lands there, which it soon
// does, since OCI evens the zones out. Time is passed in. Not thread-safe.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/plan/loop.h"

namespace provider {

class ZoneSearch {
 public:
  // Once for each loop. `growing` is whether any machine is on its way.
  void Step(const GroupView& pool, bool growing, const Loop& loop);

  // Empty unless a search is under way.
  std::string zone() const { return zones_.empty() ? "" : zones_.back(); }

  // The zone has got the pool grown, and has no machine yet.
  bool buying() const { return !zones_.empty() && growths_ > 0; }

 private:
  // Those that are still to be shown, the present one last.
  std::vector<std::string> zones_;
  int loops_shown_ = 0;
  int growths_ = 0;
  int last_target_ = 0;
  // For how many loops some such pod has been pending while the pool did not grow.
  int loops_unhelped_ = 0;
  // Until when each zone is passed over in which no machine would land.
  std::map<std::string, absl::Time> given_up_;
  absl::Time next_search_ = absl::InfinitePast();
};

}  // namespace provider
