#include "provider/config/discovery.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"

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
                                   base::Printable(value, 60), "\" is not a number of machines"));
    }
  }
  if (limits.min > limits.max) {
    warnings.insert(absl::StrCat(
        pool.id.str(), ": the size tags put the minimum over the maximum; both are ", limits.max));
    limits.min = limits.max;
  }
  return limits;
}

// The pool's own spelling of the wanted tags, if it has them all but for letter case and spaces.
std::optional<std::string> NearMiss(const PoolSummary& pool, const ocisdk::Tags& wanted) {
  const auto alike = [](absl::string_view a, absl::string_view b) {
    return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(a), absl::StripAsciiWhitespace(b));
  };
  std::vector<std::string> differences;
  for (const auto& tag : wanted) {
    const auto own = std::ranges::find_if(pool.tags, [&](const auto& other) {
      return alike(tag.first, other.first) && alike(tag.second, other.second);
    });
    if (own == pool.tags.end()) return std::nullopt;
    if (*own == tag) continue;
    differences.push_back(absl::StrCat("\"", own->first, "=", own->second, "\", not \"", tag.first,
                                       "=", tag.second, "\""));
  }
  return base::Printable(absl::StrJoin(differences, "; "));
}

std::vector<const PoolSummary*> Tagged(const DiscoverySpec& spec,
                                       const std::vector<PoolSummary>& listing,
                                       std::set<std::string>& warnings) {
  std::vector<const PoolSummary*> tagged;
  for (const PoolSummary& pool : listing) {
    if (pool.gone || KindOf(pool.id) != spec.kind || IsOfAFamily(pool) ||
        (!spec.cluster.empty() && pool.cluster != spec.cluster))
      continue;
    if (std::ranges::includes(pool.tags, spec.tags)) {
      tagged.push_back(&pool);
    } else if (const std::optional<std::string> miss = NearMiss(pool, spec.tags)) {
      warnings.insert(absl::StrCat("discovery narrowly misses ", base::Printable(pool.name), " (",
                                   pool.id.str(), "): its tag is spelt ", *miss));
    }
  }
  if (tagged.empty()) {
    warnings.insert(absl::StrCat("no pool in ", spec.compartment.str(),
                                 " matches the discovery spec with the tag ",
                                 spec.tags.begin()->first));
  }
  return tagged;
}

// To scale another cluster's pool would buy machines that never join this one.
bool MeansOneCluster(const DiscoverySpec& spec, const std::vector<const PoolSummary*>& tagged,
                     const std::vector<PoolSummary>& listing, std::set<std::string>& warnings) {
  if (!spec.cluster.empty() || tagged.empty()) return true;
  std::set<std::string> clusters;
  for (const PoolSummary* pool : tagged) clusters.insert(pool->cluster.str());
  const std::string subject = absl::StrCat("the discovery spec with the tag ",
                                           spec.tags.begin()->first, " has no clusterId");
  if (clusters.size() > 1) {
    warnings.insert(
        absl::StrCat(subject, ", which OKE's add-on supplied by itself, and it matches pools of ",
                     clusters.size(), " clusters, so none is managed; add clusterId:",
                     absl::StrJoin(clusters, " or clusterId:")));
    return false;
  }
  if (std::ranges::any_of(listing, [&](const PoolSummary& pool) {
        return !pool.gone && !clusters.contains(pool.cluster.str());
      })) {
    warnings.insert(absl::StrCat(subject, ", and the compartment has other clusters; it is taken ",
                                 "to mean clusterId:", *clusters.begin(), ", so add that"));
  }
  return true;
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
    const std::vector<const PoolSummary*> tagged = Tagged(spec, listing->second, warnings);
    if (!MeansOneCluster(spec, tagged, listing->second, warnings)) continue;
    for (const PoolSummary* pool : tagged) {
      if (!chosen.contains(pool->id)) chosen.emplace(pool->id, LimitsOf(*pool, spec, warnings));
    }
  }
  return chosen;
}

std::vector<std::string> UnusedPriorities(const std::vector<std::string>& patterns,
                                          const std::vector<PoolSummary>& pools) {
  std::vector<std::string> warnings;
  for (const std::string& text : patterns) {
    // The syntax of Go's regular expressions, which the autoscaler uses, is RE2's.
    const RE2 pattern(text, RE2::Quiet);
    const auto matches = [&](const PoolSummary& pool) {
      return RE2::PartialMatch(pool.id.str(), pattern);
    };
    if (std::ranges::any_of(pools, matches)) continue;
    const auto named = std::ranges::find_if(
        pools, [&](const PoolSummary& pool) { return RE2::PartialMatch(pool.name, pattern); });
    warnings.push_back(
        absl::StrCat("the priority pattern \"", base::Printable(text), "\" ",
                     pattern.ok() ? "matches no pool's OCID" : "is no regular expression",
                     ", so the autoscaler ignores it and may buy from any pool",
                     named == pools.end()
                         ? ""
                         : absl::StrCat("; it does not look at names, so for ",
                                        base::Printable(named->name), " write ", named->id.str())));
  }
  return warnings;
}

}  // namespace provider
