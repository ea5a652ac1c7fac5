// Which pools are ours, given the settings and what OCI lists. Pure functions.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "provider/config/settings.h"

namespace provider {

// What one listing covers.
using ListScope = std::pair<PoolKind, ocisdk::CompartmentId>;
using Listings = std::map<ListScope, std::vector<PoolSummary>>;

// A pool named in --nodes keeps those limits. Otherwise the last spec that matches gives them,
// and the pool's minSize and maxSize tags override that.
std::map<ocisdk::PoolId, PoolSpec> ChoosePools(const Settings& settings, const Listings& listings,
                                               std::set<std::string>& warnings);

// One for each pattern of the priority expander that matches none of the pools.
std::vector<std::string> UnusedPriorities(const std::vector<std::string>& patterns,
                                          const std::vector<PoolSummary>& pools);

}  // namespace provider
