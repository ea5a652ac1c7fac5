// What the user's limits in CPUs, memory, GPUs and money leave. Value types and pure functions.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "provider/config/prices.h"
#include "provider/model/group_view.h"

namespace provider {

struct UserLimits {
  Usage overall = kUnboundedUsage;
  std::map<std::string, Usage> by_family;
  // For machines that are unlike their pool's next one.
  PriceList prices;
  // By family, a pool that may have machines and has yet to be read. It may take all that is left.
  std::map<std::string, std::string> unread;
};

struct Allowance {
  struct Limit {
    double Usage::* amount;
    double left;
    // Such as "the limit cpu: 400 of the family shop".
    std::string name;
  };
  struct Allowed {
    int machines = kLargestPool;
    // The limit that binds. Empty if there is none.
    std::string by;
  };

  Allowed For(const Usage& machine) const;
  bool Covers(const Usage& machine) const;

  std::vector<Limit> limits;
};

// For the pools of each family, and under "" for all others. A machine counts from when it is asked
// for until OCI has accepted its removal.
std::map<std::string, Allowance> AllowancesOf(const GroupViews& pools, const UserLimits& limits);

}  // namespace provider
