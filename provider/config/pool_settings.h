// What the user says about one pool, in its tags or in the YAML file. Value types and pure
// functions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "provider/gpu/stack.h"
#include "provider/model/description.h"
#include "provider/model/profile.h"

namespace provider {

struct PoolSettings {
  Labels labels;
  Taints taints;
  // Capacity. Allocatable follows from it, unless given too.
  Resources resources;
  Resources allocatable;
  GpuSettings gpu;
  AutoscalingOptions options;
  std::optional<bool> oke_worker;
  std::optional<double> hourly_price;
  std::optional<bool> check_capacity;
  std::optional<bool> paused;
  std::optional<bool> all_or_nothing;
  // The expander prefers a higher one to any price.
  std::optional<int> priority;
  // Null for `replace: false`.
  std::optional<std::shared_ptr<const ReplacePolicy>> replace;

  // What `over` says wins.
  void Apply(const PoolSettings& over);
};

// Applies to the pools that match all that it names; to every pool if it names nothing.
struct PoolRule {
  ocisdk::PoolId id;
  std::string name;
  ocisdk::Tags tags;
  PoolSettings settings;
  std::string family;

  bool IsShared() const { return id.empty() && name.empty() && tags.empty() && family.empty(); }
  bool Matches(const PoolSummary& pool) const;
};

absl::StatusOr<AutoscalingOptions> ParseOptions(const std::map<std::string, std::string>& values);
absl::StatusOr<Resources> ParseResources(const std::map<std::string, std::string>& values);
absl::StatusOr<int> ParsePriority(absl::string_view text);

struct SettingsLayer {
  // Such as "the tag K".
  std::string origin;
  PoolSettings settings;
};

// The pool's tags, then each rule that matches. A bad tag is skipped with a warning.
std::vector<SettingsLayer> LayersFor(const PoolSummary& pool, const std::vector<PoolRule>& rules,
                                     std::vector<std::string>& warnings);
// A warning for each rule that selects none of the pools, since it may be a misspelt pause.
std::vector<std::string> UnusedRules(const std::vector<PoolRule>& rules,
                                     const std::vector<PoolSummary>& pools);
// Later layers win.
PoolSettings Merge(const std::vector<SettingsLayer>& layers);

}  // namespace provider
