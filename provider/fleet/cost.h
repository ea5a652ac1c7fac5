// What a pool's machines cost. Value type and pure function.
#pragma once

#include "provider/config/prices.h"
#include "provider/model/group_view.h"

namespace provider {

struct PoolCost {
  // Of the machines that exist and have a price.
  double hourly = 0;
  int unpriced_machines = 0;
};

// At its own shape where that is known, and otherwise the pool's price. `present` is what the pool
// launches now.
absl::StatusOr<double> PriceOf(const MachineView& machine, const GroupView& group,
                               const std::optional<MachineType>& present, const PriceList& prices);
PoolCost CostOf(const GroupView& group, const std::optional<MachineType>& present,
                const PriceList& prices);

}  // namespace provider
