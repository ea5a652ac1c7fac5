#include "provider/config/pool_settings.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "provider/config/families.h"

namespace provider {
namespace {

template <typename T>
void Prefer(std::optional<T>& base, const std::optional<T>& over) {
  if (over) base = over;
}

// Each returns what it expected if the text does not fit, and otherwise null.
const char* Read(const std::string& text, std::optional<double>& out) {
  return absl::SimpleAtod(text, &out.emplace()) && *out >= 0 && *out <= 1 ? nullptr
                                                                          : "a number from 0 to 1";
}

const char* Read(const std::string& text, std::optional<absl::Duration>& out) {
  return absl::ParseDuration(text, &out.emplace()) && *out >= absl::ZeroDuration() &&
                 *out <= absl::Hours(24 * 366)
             ? nullptr
             : "a duration such as 20m";
}

const char* Read(const std::string& text, std::optional<bool>& out) {
  return absl::SimpleAtob(text, &out.emplace()) ? nullptr : "true or false";
}

// Calls `visit` with each option's name and member pointer.
template <typename Visit>
void ForEachOption(Visit visit) {
  visit("scaleDownUtilizationThreshold", &AutoscalingOptions::scale_down_utilization);
  visit("scaleDownGpuUtilizationThreshold", &AutoscalingOptions::scale_down_gpu_utilization);
  visit("scaleDownUnneededTime", &AutoscalingOptions::scale_down_unneeded);
  visit("scaleDownUnreadyTime", &AutoscalingOptions::scale_down_unready);
  visit("maxNodeProvisionTime", &AutoscalingOptions::max_provision);
  visit("zeroOrMaxNodeScaling", &AutoscalingOptions::zero_or_max);
  visit("ignoreDaemonSetsUtilization", &AutoscalingOptions::ignore_daemon_sets);
}

absl::StatusOr<PoolSettings> ReadTag(const std::string& key, const std::string& value) {
  PoolSettings settings;
  // OCI's tag keys ignore case.
  const std::string lower = absl::AsciiStrToLower(key);
  absl::string_view name = lower;
  if (name == "cluster-autoscaler/node-ephemeral-storage") {
    ASSIGN_OR_RETURN(settings.resources["ephemeral-storage"],
                     Quantity::Parse(absl::StripAsciiWhitespace(value)));
  }
  if (name == "cluster-autoscaler/priority") {
    ASSIGN_OR_RETURN(settings.priority, ParsePriority(value));
  }
  if (!absl::ConsumePrefix(&name, "cluster-autoscaler/node-template/")) return settings;
  name = name.substr(0, name.find('/'));
  if (name == "label") {
    ASSIGN_OR_RETURN(settings.labels, ParseLabels(value));
  } else if (name == "taint") {
    ASSIGN_OR_RETURN(settings.taints, ParseTaints(value));
  } else if (name == "resources") {
    ASSIGN_OR_RETURN(const auto pairs, ParsePairs(value));
    ASSIGN_OR_RETURN(settings.resources, ParseResources(pairs));
  } else if (name == "autoscaling-options") {
    ASSIGN_OR_RETURN(const auto pairs, ParsePairs(value));
    ASSIGN_OR_RETURN(settings.options, ParseOptions(pairs));
  } else if (name == "gpu") {
    ASSIGN_OR_RETURN(const auto pairs, ParsePairs(value));
    ASSIGN_OR_RETURN(settings.gpu, GpuSettings::Make(pairs));
  } else {
    return absl::InvalidArgumentError(
        "expected label, taint, resources, autoscaling-options or gpu after node-template/");
  }
  return settings;
}

}  // namespace

bool PoolRule::Matches(const PoolSummary& pool) const {
  // A retired pool still answers to its member's id, so that a pause outlasts a change of the base.
  const bool named =
      name == pool.name || (pool.tags.contains(kMemberTag) && name == pool.tags.at(kMemberTag));
  return (id.empty() || id == pool.id) && (name.empty() || named) &&
         std::ranges::includes(pool.tags, tags) && (family.empty() || family == FamilyOf(pool));
}

void PoolSettings::Apply(const PoolSettings& over) {
  Overlay(labels, over.labels);
  Overlay(taints, over.taints);
  Overlay(resources, over.resources);
  Overlay(allocatable, over.allocatable);
  ForEachOption([&](const char*, auto member) { Prefer(options.*member, over.options.*member); });
  gpu.Apply(over.gpu);
  Prefer(oke_worker, over.oke_worker);
  Prefer(hourly_price, over.hourly_price);
  Prefer(check_capacity, over.check_capacity);
  Prefer(paused, over.paused);
  Prefer(all_or_nothing, over.all_or_nothing);
  Prefer(priority, over.priority);
  Prefer(replace, over.replace);
}

absl::StatusOr<AutoscalingOptions> ParseOptions(const std::map<std::string, std::string>& values) {
  AutoscalingOptions options;
  for (const auto& entry : values) {
    std::string names;
    std::optional<const char*> expected;
    ForEachOption([&](const char* name, auto member) {
      absl::StrAppend(&names, " ", name);
      if (absl::EqualsIgnoreCase(name, entry.first)) expected = Read(entry.second, options.*member);
    });
    const std::string name = base::Printable(entry.first, 60);
    if (!expected)
      return absl::InvalidArgumentError(absl::StrCat("no option \"", name, "\"; there are", names));
    if (*expected != nullptr) {
      return absl::InvalidArgumentError(absl::StrCat(name, " must be ", *expected, ", not \"",
                                                     base::Printable(entry.second, 60), "\""));
    }
  }
  return options;
}

absl::StatusOr<Resources> ParseResources(const std::map<std::string, std::string>& values) {
  Resources resources;
  for (const auto& [name, amount] : values) {
    RETURN_IF_ERROR(CheckName(name));
    ASSIGN_OR_RETURN(resources[name], Quantity::Parse(amount));
  }
  return resources;
}

absl::StatusOr<int> ParsePriority(absl::string_view text) {
  if (int priority = 0; absl::SimpleAtoi(text, &priority)) return priority;
  return absl::InvalidArgumentError(absl::StrCat(
      "expected a whole number such as 10 or -1, found \"", base::Printable(text, 60), "\""));
}

std::vector<SettingsLayer> LayersFor(const PoolSummary& pool, const std::vector<PoolRule>& rules,
                                     std::vector<std::string>& warnings) {
  std::vector<SettingsLayer> layers;
  for (const auto& [key, value] : pool.tags) {
    if (const absl::StatusOr<PoolSettings> tag = ReadTag(key, value); tag.ok()) {
      layers.push_back({"the tag " + base::Printable(key), *tag});
    } else {
      warnings.push_back(
          absl::StrCat("ignoring the tag ", base::Printable(key), ": ", tag.status().message()));
    }
  }
  for (const PoolRule& rule : rules) {
    if (!rule.Matches(pool)) continue;
    layers.push_back(
        {rule.IsShared() ? "defaults in the YAML file" : "pools in the YAML file", rule.settings});
  }
  return layers;
}

std::vector<std::string> UnusedRules(const std::vector<PoolRule>& rules,
                                     const std::vector<PoolSummary>& pools) {
  std::vector<std::string> warnings;
  for (const PoolRule& rule : rules) {
    if (rule.IsShared() ||
        std::ranges::any_of(pools, [&](const auto& pool) { return rule.Matches(pool); }))
      continue;
    const std::string selector = !rule.id.empty()       ? rule.id.str()
                                 : !rule.name.empty()   ? rule.name
                                 : !rule.family.empty() ? "the family " + rule.family
                                                        : "the tag " + rule.tags.begin()->first;
    warnings.push_back(absl::StrCat("the entry of pools for ", base::Printable(selector),
                                    " selects no managed pool, so it has no effect"));
  }
  return warnings;
}

PoolSettings Merge(const std::vector<SettingsLayer>& layers) {
  PoolSettings settings;
  for (const SettingsLayer& layer : layers) settings.Apply(layer.settings);
  return settings;
}

}  // namespace provider
