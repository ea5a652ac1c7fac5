// All that decides a machine's price. Value type.
#pragma once

#include <string>

#include "ocisdk/values/machine_shape.h"

namespace provider {

struct MachineType {
  ocisdk::MachineShape shape;
  // Empty if it is not burstable.
  std::string baseline;
  bool preemptible = false;

  bool operator==(const MachineType&) const = default;
};

}  // namespace provider
