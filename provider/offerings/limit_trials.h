// We may misread a limit, so one that leaves no room is put to the test now and then. If the
// machine comes, the limit is ignored until a launch fails on a limit. Time is passed in. Not
// thread-safe.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "base/backoff.h"
#include "provider/offerings/ledger.h"

namespace provider {

class LimitTrials {
 public:
  // The pauses between a limit's trials grow from `first_pause` to twelve times that.
  explicit LimitTrials(absl::Duration first_pause) : first_pause_(first_pause) {}

  // Follows the trials, and changes the rooms to match.
  void Apply(const GroupViews& pools, std::map<GroupId, Room>& rooms, absl::Time now);

  // The limits that are ignored, as Headroom describes them.
  std::vector<std::string> Disproved() const;

 private:
  // The limit as it is described, and for a quota its compartment.
  using Key = std::pair<std::string, ocisdk::CompartmentId>;

  struct Trial {
    base::Backoff pause;
    // Since when each pool has been free to make it.
    std::map<GroupId, absl::Time> offered;
    std::optional<absl::Time> disproved;
  };

  // The pools are those that the limit binds. False while a launch of theirs is under way.
  static bool Follow(Trial& trial, const GroupViews& pools, absl::Time now);

  absl::Duration first_pause_;
  std::map<Key, Trial> trials_;
};

}  // namespace provider
