#include "provider/config/pool_rules.h"

#include "absl/strings/ascii.h"
#include "provider/config/replace_settings.h"

namespace provider {
namespace {

PoolSettings ReadPoolSettings(const Yaml& yaml, std::vector<std::string> keys) {
  keys.insert(keys.end(),
              {"labels", "taints", "resources", "allocatable", "gpu", "options", "okeWorker",
               "hourlyPrice", "checkCapacity", "paused", "allOrNothing", "priority", "replace"});
  yaml.Only(keys);
  const auto parsed = [&](const char* key, auto parse) {
    return yaml[key].Check(parse(yaml[key].StringMap()));
  };
  PoolSettings settings{.labels = yaml["labels"].StringMap(),
                        .resources = parsed("resources", ParseResources),
                        .allocatable = parsed("allocatable", ParseResources),
                        .options = parsed("options", ParseOptions),
                        .oke_worker = yaml["okeWorker"].Bool(),
                        .hourly_price = yaml["hourlyPrice"].Number(),
                        .check_capacity = yaml["checkCapacity"].Bool(),
                        .paused = yaml["paused"].Bool(),
                        .all_or_nothing = yaml["allOrNothing"].Bool()};
  if (const Yaml priority = yaml["priority"]; priority.present())
    settings.priority = priority.Check(ParsePriority(priority.String()));
  if (yaml["replace"].present()) settings.replace = ReadReplace(yaml["replace"]);
  if (yaml["gpu"].present()) settings.gpu = parsed("gpu", GpuSettings::Make);
  for (const auto& [key, value] : yaml["labels"].Members())
    value.Check(CheckLabel(key, value.String()));
  for (const Yaml& taint : yaml["taints"].Items())
    Overlay(settings.taints, taint.Check(ParseTaints(taint.String())));
  return settings;
}

PoolRule ReadRule(const Yaml& yaml) {
  PoolRule rule{ocisdk::PoolId(yaml["ocid"].String()), yaml["name"].String(),
                yaml["tags"].StringMap(),
                ReadPoolSettings(yaml, {"ocid", "name", "tags", "family"}),
                absl::AsciiStrToLower(yaml["family"].String())};
  if (rule.IsShared()) {
    yaml.Check(absl::InvalidArgumentError(
        "select pools by ocid, name, tags or family, or move this to defaults"));
  }
  if (!rule.id.empty() && !KindOf(rule.id)) {
    yaml["ocid"].Check(
        absl::InvalidArgumentError("expected an instance pool's or a node pool's OCID"));
  }
  return rule;
}

}  // namespace

std::vector<PoolRule> ReadPoolRules(const Yaml& file, const Yaml& families) {
  std::vector<PoolRule> rules = {{.settings = ReadPoolSettings(file["defaults"], {})}};
  for (const Yaml& family : families.Items()) {
    PoolRule rule{.settings = {.all_or_nothing = family["allOrNothing"].Bool()},
                  .family = absl::AsciiStrToLower(family["name"].Word())};
    if (family["replace"].present()) rule.settings.replace = ReadReplace(family["replace"]);
    if (rule.settings.replace || rule.settings.all_or_nothing) rules.push_back(std::move(rule));
  }
  for (const Yaml& entry : file["pools"].Items()) rules.push_back(ReadRule(entry));
  return rules;
}

}  // namespace provider
