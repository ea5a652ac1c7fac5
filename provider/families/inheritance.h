// Which of its base's labels and tags a member takes over. Pure functions.
#pragma once

#include "provider/templates/profile.h"

namespace provider {

// For its nodes: all but those that name the base, or describe a shape that is not theirs.
Labels InheritedLabels(const ocisdk::NodePool& base, const ocisdk::MachineShape& shape,
                       const Config& config);

// For its pool in OCI: none that names the base or would have the pool discovered, and few enough
// to leave room for ours.
ocisdk::Tags InheritedTags(const PoolSummary& base, const Settings& settings);

// What its per-pool settings are read from: the base's tags as they are now, with the labels and
// taints that the YAML file declares for the base. Resources carry over only to the same machine.
ocisdk::Tags DescribingTags(const PoolSummary& base, bool same_machine, const Settings& settings);

}  // namespace provider
