// How big the kubelet will find a machine's root file system. Where that is uncertain it errs low.
// docs/templates.md gives the sources. Pure function.
#pragma once

#include "provider/model/description.h"
#include "provider/model/node_template.h"
#include "provider/templates/boot/boot_facts.h"

namespace provider {

Figure RootDiskOf(const PoolDescription& pool, const BootFacts& boot);
// Its cloud-init grows the root unasked, before any script runs.
bool ImageGrowsRoot(const ocisdk::Image& image);

}  // namespace provider
