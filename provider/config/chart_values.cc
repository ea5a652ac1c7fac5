#include "provider/config/chart_values.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/config/limits.h"
#include "provider/config/pool_rules.h"

namespace provider {
namespace {

// The chart takes one text in the place of a list.
std::vector<Yaml> Entries(const Yaml& yaml) {
  if (yaml.is_list() || !yaml.present()) return yaml.Items();
  return yaml.String().empty() ? std::vector<Yaml>() : std::vector{yaml};
}

std::string PoolTextOf(const Yaml& pool) {
  if (!pool.is_map()) return pool.String();
  pool.Only({"ocid", "min", "max"});
  return absl::StrCat(pool["min"].Count().value_or(0), ":", pool["max"].Word(), ":",
                      pool["ocid"].Word());
}

std::string DiscoveryTextOf(const Yaml& spec) {
  if (!spec.is_map()) return spec.String();
  spec.Only({"compartmentId", "clusterId", "tags", "min", "max"});
  const std::string cluster = spec["clusterId"].Word();
  return absl::StrCat(
      "compartmentId:", spec["compartmentId"].Word(), ",",
      cluster.empty() ? "instancepoolTags" : absl::StrCat("clusterId:", cluster, ",nodepoolTags"),
      ":", absl::StrJoin(spec["tags"].StringMap(), "&", absl::PairFormatter("=")),
      ",min:", spec["min"].Count().value_or(0), ",max:", spec["max"].Word());
}

void ReadAutoscaler(const Yaml& values, Settings& settings) {
  const Yaml autoscaler = values["autoscaler"];
  std::vector<std::string> arguments = {"--scale-down-delay-type-local"};
  bool chooses = !autoscaler["expanders"].Items().empty();
  for (const Yaml& argument : autoscaler["extraArgs"].Items()) {
    arguments.push_back(argument.String());
    chooses |= argument.String().starts_with("--grpc-expander-") ||
               argument.String().starts_with("--balance-similar-node-groups");
  }
  if (values["layout"].Word() != "standalone")
    settings.autoscaler = autoscaler["extraArgs"].Check(ParseAutoscalerArgs(arguments));
  for (const auto& [priority, patterns] : autoscaler["priorities"].Members()) {
    chooses = true;
    for (const Yaml& pattern : patterns.Items())
      settings.priority_patterns.push_back(pattern.String());
  }
  const Yaml enabled = values["expander"]["enabled"];
  if (!enabled.present() || enabled.Word() == "auto" ? !chooses : enabled.Bool().value_or(false))
    settings.expander = {.address = ListenAddress{"127.0.0.1", 8088}, .self_signed = true};
}

}  // namespace

void ReadChartValues(const Yaml& values, Settings& settings) {
  values["nodes"].Require(!values["nodes"].present(),
                          "the chart has no such value; give the provider's own file as --config");
  for (const char* key :
       {"families", "limits", "moveBack", "nodes", "nodeGroupAutoDiscovery", "paused"})
    values["config"][key].Require(!values["config"][key].present(),
                                  "the chart has a value of its own for that");
  for (const Yaml& pool : Entries(values["pools"])) {
    for (const PoolSpec& spec : pool.Check(ParsePoolSpecs(PoolTextOf(pool))))
      settings.pools.push_back(spec);
  }
  for (const Yaml& spec : Entries(values["discovery"]))
    settings.discovery.push_back(spec.Check(ParseDiscoverySpec(DiscoveryTextOf(spec))));
  settings.families = ReadFamilies(values["families"]);
  settings.rules = ReadPoolRules(values["config"], values["families"]);
  settings.move_back = ReadMoveBack(values["moveBack"], settings.families);
  settings.limits = ReadLimits(values["limits"]);
  settings.paused = values["paused"].Bool().value_or(false);
  settings.check_limits = values["checkLimits"].Bool().value_or(true);
  settings.split_outdated = values["splitOutdated"].Bool().value_or(true);
  if (values["learnTemplates"].Bool() == false) settings.learn_templates = false;
  for (const Yaml& key : values["startupTaints"].Items())
    settings.startup_taints.push_back(key.Check(ParseTaintKey(key.String())));
  const Yaml oci = values["oci"];
  settings.chart_auth = oci["auth"].present() ? oci["auth"].Check(ParseAuth(oci["auth"].Word()))
                                              : Auth::kInstancePrincipal;
  if (!oci["region"].Word().empty()) settings.region = oci["region"].Word();
  ReadAutoscaler(values, settings);
}

}  // namespace provider
