// A machine's CPU, memory, disk and pods as the kubelet will report them. Where a figure is
// uncertain it errs low. docs/templates.md gives the sources. Pure functions.
#pragma once

#include "provider/model/description.h"
#include "provider/model/node_template.h"
#include "provider/templates/boot/boot_facts.h"

namespace provider {

// By resource.
using Figures = std::map<std::string, Figure>;

Figures CapacityOf(const PoolDescription& pool, const BootFacts& boot);

// `capacity` less the reservations and the eviction thresholds.
Figures AllocatableOf(const Resources& capacity, const ocisdk::MachineShape& shape,
                      const BootFacts& boot, bool oke_worker);

}  // namespace provider
