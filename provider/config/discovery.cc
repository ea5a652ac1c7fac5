#include "provider/config/discovery.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace provider {
namespace {

PoolSpec LimitsOf(const PoolSummary& pool, const DiscoverySpec& spec,
                  std::set<std::string>& warnings) {
  PoolSpec limits{pool.id, spec.min, spec.max};
  for (const auto& [key, value] : pool.tags) {
    const bool is_min = absl::EqualsIgnoreCase(key, "minSize");
    if (!is_min && !absl::EqualsIgnoreCase(key, "maxSize")) continue;
    if (int size = 0; absl::SimpleAtoi(value, &size) && size >= 0 && size <= kLargestPool) {
      (is_min ? limits.min : limits.max) = size;
    } else {
      warnings.insert(absl::StrCat(pool.id.str(), ": ignoring the tag ", key, ": \"",
                                   ocisdk::Printable(value, 60), "\" is not a number of machines"));
    }
  }
  if (limits.min > limits.max) {
    warnings.insert(absl::StrCat(
        pool.id.str(), ": the size tags put the minimum over the maximum; both are ", limits.max));
    limits.min = limits.max;
  }
  return limits;
}

}  // namespace

std::map<ocisdk::PoolId, PoolSpec> ChoosePools(const Settings& settings, const Listings& listings,
                                               std::set<std::string>& warnings) {
  std::map<ocisdk::PoolId, PoolSpec> chosen;
  for (const PoolSpec& spec : settings.pools) chosen.emplace(spec.id, spec);
  // As in the in-tree provider, the last spec that matches counts.
  for (auto last = settings.discovery.rbegin(); last != settings.discovery.rend(); ++last) {
    const DiscoverySpec& spec = *last;
    const auto listing = listings.find({spec.kind, spec.compartment});
    if (listing == listings.end()) continue;
    int matches = 0;
    for (const PoolSummary& pool : listing->second) {
      if (pool.gone || KindOf(pool.id) != spec.kind || pool.cluster != spec.cluster ||
          !std::ranges::includes(pool.tags, spec.tags))
        continue;
      ++matches;
      if (!chosen.contains(pool.id)) chosen.emplace(pool.id, LimitsOf(pool, spec, warnings));
    }
    if (matches == 0) {
      warnings.insert(absl::StrCat("no pool in ", spec.compartment.str(),
                                   " matches the discovery spec with the tag ",
                                   spec.tags.begin()->first));
    }
  }
  return chosen;
}

}  // namespace provider
