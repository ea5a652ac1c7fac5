#include "provider/fleet/cost.h"

namespace provider {

absl::StatusOr<double> PriceOf(const MachineView& machine, const GroupView& group,
                               const std::optional<MachineType>& present, const PriceList& prices) {
  const absl::StatusOr<double>& pool_price = group.profile->hourly_price;
  // The pool's price may be the user's own, which holds for all that it launches now.
  const bool as_pool = !machine.type || *machine.type == present ||
                       (pool_price.ok() && !present && !group.IsOutdated(machine));
  return as_pool ? pool_price : HourlyPrice(*machine.type, prices);
}

PoolCost CostOf(const GroupView& group, const std::optional<MachineType>& present,
                const PriceList& prices) {
  PoolCost cost;
  for (const MachineView& machine : *group.machines) {
    if (machine.state == MachineState::kTerminated) continue;
    const absl::StatusOr<double> price = PriceOf(machine, group, present, prices);
    cost.hourly += price.value_or(0);
    cost.unpriced_machines += price.ok() ? 0 : 1;
  }
  return cost;
}

}  // namespace provider
