// Which members of the families with requirements are made groups, beside the standing ones and
// those in use. Time is passed in. Not thread-safe.
#pragma once

#include <map>
#include <set>

#include "provider/offerings/menu.h"
#include "provider/replacement/replacements.h"

namespace provider {

class ShortList {
 public:
  // So that a member outlasts its growth, and the autoscaler's back-off.
  static constexpr absl::Duration kKeptFor = absl::Minutes(10);

  // `wanted` has the most pressing first. At most `room` of the result are not in use.
  std::set<GroupId> Update(const std::vector<GroupId>& wanted, const GroupViews& pools, size_t room,
                           absl::Time now);

 private:
  // When each was last wanted, and its place then.
  std::map<GroupId, std::pair<absl::Time, size_t>> wanted_;
};

// What the replacements are buying, or would buy next.
std::vector<GroupId> WantedForReplacements(const Replacements& replacements, absl::Time now);

// For each member that is short, the like of it from the next best series. It is for when the pods
// cannot be read.
std::vector<GroupId> Substitutes(const Menu& menu, const std::set<GroupId>& members);

}  // namespace provider
