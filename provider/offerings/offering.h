// What a pool can launch now, and for how much. A group's maximum and the expander's choice both
// follow from it. Value types and pure functions.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "provider/offerings/allowance.h"
#include "provider/offerings/ledger.h"
#include "provider/offerings/supply.h"

namespace provider {

struct Offering {
  // The pool's.
  std::string name;
  // Of one machine for an hour. Empty if it is unknown.
  std::optional<double> price;
  int priority = 0;
  Room room;
  Availability availability;
  double boot_volume_price = 0;
  int gpus = 0;
  Allowance::Allowed allowed;
};

using Offerings = std::map<GroupId, Offering>;

// Null if the pool has none.
const Offering* FindOffering(const Offerings& offerings, const GroupId& group);

Offering OfferingOf(const GroupView& group, const Room& room, const Availability& availability,
                    const Allowance& allowance);
// The group's own maximum, lowered to what fits, but never below its target or its minimum.
int MaxSizeOf(const GroupView& group, const std::optional<Headroom>& headroom);

}  // namespace provider
