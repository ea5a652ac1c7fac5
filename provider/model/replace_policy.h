// When a pool's nodes may be replaced. Value types.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "absl/time/civil_time.h"
#include "absl/time/time.h"

namespace provider {

// A time of the week. If it ends before it begins, it ends on the next day.
struct Window {
  bool Contains(absl::Time time) const;

  // On which it begins. Empty for every day.
  std::set<absl::Weekday> days;
  // Since midnight.
  absl::Duration from;
  absl::Duration to = absl::Hours(24);
  absl::TimeZone zone;
};

// How many replacements may be under way at once.
struct ReplaceBudget {
  int Of(int nodes) const { return std::max(1, percent ? nodes * amount / 100 : amount); }

  int amount = 10;
  bool percent = true;
};

struct ReplacePolicy {
  bool IsOpen(absl::Time wall_now) const;

  bool outdated = true;
  bool cheaper = true;
  absl::Duration unhealthy_for = absl::Minutes(5);
  absl::Duration older_than = absl::InfiniteDuration();
  ReplaceBudget budget;
  // How long a reason must have lasted.
  absl::Duration settle_for = absl::Minutes(10);
  absl::Duration wait_after_shortage = absl::Minutes(30);
  absl::Duration timeout = absl::Minutes(45);
  // Empty for always.
  std::vector<Window> windows;
  // As a share of the old nodes' price.
  double least_saving = 0.1;

  // The entries of moveBack that name the pool, by their places.
  std::set<int> move_back;
  // Only they ask for it. A node then gives way to one cheaper node of a pool that they name.
  bool only_moves_back = false;
};

}  // namespace provider
