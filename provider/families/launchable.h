// What OCI cannot launch, though ListShapes gives no sign of it. Pure functions.
#pragma once

#include "absl/status/status.h"
#include "ocisdk/values/machine_shape.h"

namespace provider {

bool CanBePreemptible(const std::string& shape);

absl::Status CheckLaunchable(const ocisdk::MachineShape& shape, bool preemptible,
                             bool encrypts_in_transit);

}  // namespace provider
