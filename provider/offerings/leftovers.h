// What the pending pods that an option leaves over would cost, if the other options took them. A
// pure function.
#pragma once

#include <optional>
#include <vector>

#include "provider/offerings/choice.h"

namespace provider {

struct PricedOption {
  // What some of its nodes add to the bill.
  double CostOf(int nodes) const;

  const ScaleUpOption* option;
  // Null for a group that is none of ours.
  const Offering* offering;
};

// For each option. Empty if their pods are not listed, or are of too many kinds.
std::optional<std::vector<double>> CostsOfLeftovers(const std::vector<PricedOption>& options);

}  // namespace provider
