#include "provider/config/layers.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/ini.h"
#include "base/status.h"
#include "provider/config/chart_values.h"
#include "provider/config/limits.h"
#include "provider/config/pool_rules.h"
#include "provider/config/socket_address.h"

namespace provider {
namespace {

using Form = Option::Form;
using Values = std::vector<std::string>;
// By flag. A bad variable matters only if nothing replaces it.
using BadVariables = std::map<std::string, absl::Status>;

absl::StatusOr<std::string> ParseText(absl::string_view text) { return std::string(text); }

absl::StatusOr<bool> ParseSwitch(absl::string_view text) {
  if (bool value = false; absl::SimpleAtob(text, &value)) return value;
  if (absl::EqualsIgnoreCase(text, "on") || absl::EqualsIgnoreCase(text, "off"))
    return text.size() == 2;
  return absl::InvalidArgumentError(
      absl::StrCat("expected true or false, found \"", base::Printable(text), "\""));
}

absl::StatusOr<int> ParseLevel(absl::string_view text) {
  if (int value = 0; absl::SimpleAtoi(text, &value)) return value;
  return absl::InvalidArgumentError(
      absl::StrCat("expected a whole number, found \"", base::Printable(text), "\""));
}

absl::StatusOr<std::optional<ListenAddress>> ParseAddressOrNone(absl::string_view text) {
  if (text.empty()) return std::nullopt;
  return ParseListenAddress(text);
}

// `field` leads from the settings to the member that takes the value.
template <typename Field, typename Value>
auto Into(Field field, absl::StatusOr<Value> (*parse)(absl::string_view)) {
  return [=](Settings& settings, const Values& values) -> absl::Status {
    auto& member = std::invoke(field, settings);
    using Member = std::remove_reference_t<decltype(member)>;
    member = Member();
    for (const std::string& text : values) {
      ASSIGN_OR_RETURN(Value value, parse(text));
      if constexpr (std::is_same_v<Member, std::vector<Value>>) {
        member.push_back(std::move(value));
      } else if constexpr (std::is_same_v<Value, std::vector<PoolSpec>>) {
        member.insert(member.end(), value.begin(), value.end());
      } else {
        member = Member(std::move(value));
      }
    }
    return absl::OkStatus();
  };
}

auto TlsFile(std::string TlsFiles::* file) {
  return Into([file](Settings& settings) -> std::string& { return settings.tls.*file; }, ParseText);
}

std::string CamelCase(const std::string& flag) {
  std::string key;
  for (size_t i = 0; i < flag.size(); ++i)
    key += flag[i] == '-' ? absl::ascii_toupper(flag[++i]) : flag[i];
  return key;
}

// The in-tree provider has a switch for each way of signing in.
absl::Status ChooseAuthIf(const std::string& text, Auth auth, Settings& settings) {
  ASSIGN_OR_RETURN(const bool chosen, ParseSwitch(text));
  if (chosen) {
    settings.auth = auth;
  } else if (settings.auth == auth) {
    settings.auth = Auth::kApiKey;
  }
  return absl::OkStatus();
}

BadVariables ReadEnvironment(const base::Environment& environment, Settings& settings) {
  BadVariables bad;
  for (const Option& option : Options()) {
    for (const std::string& name : option.variables) {
      if (environment.Get(name).empty()) continue;
      bad[option.flag] = base::WithContext(option.set(settings, {environment.Get(name)}), name);
    }
  }
  constexpr std::pair<const char*, Auth> kSwitches[] = {
      {"OKE_USE_INSTANCE_PRINCIPAL", Auth::kInstancePrincipal},
      {"OCI_USE_INSTANCE_PRINCIPAL", Auth::kInstancePrincipal},
      {"OCI_USE_WORKLOAD_IDENTITY", Auth::kWorkloadIdentity}};
  for (const auto& [name, auth] : kSwitches) {
    if (environment.Get(name).empty()) continue;
    const absl::StatusOr<bool> chosen = ParseSwitch(environment.Get(name));
    if (chosen.ok() && !*chosen) continue;
    settings.auth = auth;
    bad["auth"] = base::WithContext(chosen.status(), name);
  }
  return bad;
}

absl::Status ReadIniKey(const std::string& key, const std::string& value, Settings& settings,
                        BadVariables& bad) {
  Values known = {"use-instance-principals", "use-non-member-annotation"};
  for (const Option& option : Options()) {
    if (!option.ini_key.empty()) known.push_back(option.ini_key);
  }
  if (std::ranges::count(known, key) == 0)
    return absl::InvalidArgumentError(UnknownKey(key, known));
  // Templates leave values blank.
  if (value.empty()) return absl::OkStatus();
  if (key == "use-instance-principals") {
    if (ParseSwitch(value).value_or(false)) bad.erase("auth");
    return ChooseAuthIf(value, Auth::kInstancePrincipal, settings);
  }
  // Foreign nodes cost us nothing, so there is no need to mark them.
  if (key == "use-non-member-annotation") return ParseSwitch(value).status();
  const Option& option = *std::ranges::find(Options(), key, &Option::ini_key);
  bad.erase(option.flag);
  return option.set(settings, {value});
}

absl::Status ReadIni(const std::string& path, Settings& settings, BadVariables& bad) {
  ASSIGN_OR_RETURN(const std::string text, base::ReadTextFile(path));
  ASSIGN_OR_RETURN(const base::IniFile file, base::ParseIni(text, path));
  for (const auto& [section, values] : file) {
    for (const auto& [key, value] : values) {
      const absl::Status status = absl::EqualsIgnoreCase(section, "global")
                                      ? ReadIniKey(key, value.text, settings, bad)
                                      : absl::InvalidArgumentError("the only section is [Global]");
      RETURN_IF_ERROR(base::WithContext(
          status, absl::StrCat(path, ":", value.line, ": ", base::Printable(key, 60))));
    }
  }
  return absl::OkStatus();
}

void ReadConfig(const Yaml& file, Settings& settings, BadVariables& bad) {
  Values keys = {"defaults", "pools", "families", "moveBack", "limits"};
  for (const Option& option : Options()) keys.push_back(CamelCase(option.flag));
  file.Only(keys);
  for (const Option& option : Options()) {
    const Yaml entry = file[CamelCase(option.flag)];
    if (!entry.present()) continue;
    bad.erase(option.flag);
    Values values;
    const bool list = option.form == Form::kList || option.form == Form::kArguments;
    for (const Yaml& item : list ? entry.Items() : std::vector{entry}) {
      values.push_back(item.String());
      // One by one first, so that a mistake gets its own line.
      if (option.form != Form::kArguments) item.Check(option.set(settings, {values.back()}));
    }
    entry.Check(option.set(settings, values));
  }
  settings.rules = ReadPoolRules(file, file["families"]);
  settings.families = ReadFamilies(file["families"]);
  settings.move_back = ReadMoveBack(file["moveBack"], settings.families);
  settings.limits = ReadLimits(file["limits"]);
}

absl::Status ReadYaml(const SettingsSources& sources, Settings& settings, BadVariables& bad) {
  ASSIGN_OR_RETURN(const Yaml file, sources.yaml_text
                                        ? Yaml::Parse(*sources.yaml_text, sources.yaml_file)
                                        : Yaml::Load(sources.yaml_file));
  for (const char* key : {"config", "image", "oci", "autoscaler"})
    file[key].Require(!file[key].present(),
                      "that is a value of the chart; give such a file as --values");
  ReadConfig(file, settings, bad);
  return file.status();
}

absl::Status ReadValues(const std::string& path, Settings& settings, BadVariables& bad) {
  ASSIGN_OR_RETURN(const Yaml values, Yaml::Load(path));
  ReadConfig(values["config"], settings, bad);
  ReadChartValues(values, settings);
  if (values["catalog"].present()) {
    settings.catalog_file = path;
    settings.catalog_key = "catalog";
  }
  return values.status();
}

}  // namespace

const std::vector<Option>& Options() {
  using S = Settings;
  static const std::vector<Option> options = {
      {"nodes", "MIN:MAX:OCID",
       "An instance pool or OKE node pool; repeatable, or with commas between",
       Into(&S::pools, ParsePoolSpecs), Form::kList},
      {"node-group-auto-discovery", "SPEC", "Pools to find by their tags; repeatable",
       Into(&S::discovery, ParseDiscoverySpec), Form::kList},
      {"compartment",
       "OCID",
       "For discovery specs that name none",
       Into(&S::compartment, ParseText),
       Form::kValue,
       {"OCI_COMPARTMENT_ID"},
       "compartment-id"},
      {"max-family-members", "N", "The most members that all families may have (default 100)",
       Into(&S::max_family_members, ParseLevel)},
      {"paused", "", "Hold every pool at its size", Into(&S::paused, ParseSwitch), Form::kSwitch},
      {"check-capacity", "", "Ask OCI for a capacity report before growing a pool",
       Into(&S::check_capacity, ParseSwitch), Form::kSwitch},
      {"check-limits", "",
       "Lower each maximum to what service limits, quotas and reservations leave (default true)",
       Into(&S::check_limits, ParseSwitch), Form::kSwitch},
      {"expander-address", "HOST:PORT",
       "Where to serve the autoscaler's gRPC expander (default: nowhere)",
       Into([](S& s) -> auto& { return s.expander.address; }, ParseAddressOrNone)},
      {"expander-cert", "FILE", "The expander's certificate",
       Into([](S& s) -> auto& { return s.expander.tls.cert; }, ParseText)},
      {"expander-key", "FILE", "Its private key",
       Into([](S& s) -> auto& { return s.expander.tls.key; }, ParseText)},
      {"expander-self-signed", "", "Make those two files, for loopback, unless they exist",
       Into([](S& s) -> auto& { return s.expander.self_signed; }, ParseSwitch), Form::kSwitch},
      {"gpu-label", "KEY", "The label that marks GPU nodes (default oci-autoscaler/accelerator)",
       Into(&S::gpu_label, ParseText)},
      {"catalog", "FILE", "Your own shape, GPU and price facts", Into(&S::catalog_file, ParseText)},
      {"address", "HOST:PORT", "Where to serve gRPC, or unix:///PATH (default :8086)",
       Into(&S::address, ParseAddressOrSocket)},
      {"metrics-address", "HOST:PORT",
       "Where to serve /metrics, /healthz, /readyz and /status (default :8087; empty for nowhere)",
       Into(&S::metrics_address, ParseAddressOrNone)},
      {"cert", "FILE", "Mutual TLS: the server's certificate", TlsFile(&TlsFiles::cert)},
      {"key-cert", "FILE", "Mutual TLS: its private key", TlsFile(&TlsFiles::key)},
      {"ca-cert", "FILE", "Mutual TLS: the CA that signs clients", TlsFile(&TlsFiles::ca)},
      {"tls-secrets", "NAMESPACE/SERVICE",
       "Mutual TLS: make and renew those files, and keep them in two Secrets",
       Into(&S::tls_secrets, ParseObjectName)},
      {"insecure", "", "Allow plaintext gRPC off loopback", Into(&S::insecure, ParseSwitch),
       Form::kSwitch},
      {"auth",
       "WAY",
       "api-key (default), security-token, instance-principal, workload-identity, "
       "resource-principal or instance-obo-user",
       Into(&S::auth, ParseAuth),
       Form::kValue,
       {"OCI_CLI_AUTH"}},
      {"oci-config",
       "FILE",
       "OCI's config file (default ~/.oci/config)",
       Into(&S::oci_config_file, ParseText),
       Form::kValue,
       {"OCI_CLI_CONFIG_FILE", "OCI_CONFIG_FILE"}},
      {"oci-profile",
       "NAME",
       "The profile in it (default DEFAULT)",
       Into(&S::oci_profile, ParseText),
       Form::kValue,
       {"OCI_CLI_PROFILE"}},
      {"region",
       "NAME",
       "Default: the credentials' own",
       Into(&S::region, ParseText),
       Form::kValue,
       {"OCI_REGION"},
       "region"},
      {"oci-ca-cert",
       "FILE",
       "Roots to trust for OCI, instead of the system's",
       Into(&S::oci_ca_file, ParseText),
       Form::kValue,
       {"OCI_DEFAULT_CERTS_PATH"}},
      {"oci-endpoint", "URL", "One base URL for every OCI service",
       Into(&S::endpoint, http::ParseEndpoint)},
      {"oke-endpoint",
       "URL",
       "The base URL of Container Engine alone",
       Into(&S::oke_endpoint, http::ParseEndpoint),
       Form::kValue,
       {"OKE_HOST_OVERRIDE"}},
      {"kubeconfig", "FILE", "Reach Kubernetes with these credentials",
       Into(&S::kubeconfig, ParseText)},
      {"in-cluster", "", "Reach Kubernetes with the pod's service account",
       Into(&S::in_cluster, ParseSwitch), Form::kSwitch},
      {"patch-nodes", "", "Patch Nodes, if Kubernetes can be reached (default true)",
       Into(&S::patch_nodes, ParseSwitch), Form::kSwitch},
      {"record-events", "",
       "Copy the history to Events, if Kubernetes can be reached (default true)",
       Into(&S::record_events, ParseSwitch), Form::kSwitch},
      {"learn-templates", "",
       "Correct templates from real Nodes, if Kubernetes can be reached (default true)",
       Into(&S::learn_templates, ParseSwitch), Form::kSwitch},
      {"templates-config-map", "NAMESPACE/NAME",
       "Where they are kept (default kube-system/oci-autoscaler-templates)",
       Into(&S::templates_config_map, ParseObjectName)},
      {"stand-in-owner", "NAME",
       "A ClusterRole whose deletion also deletes the stand-in ResourceSlices",
       Into(&S::stand_in_owner, ParseText)},
      {"provisioning-requests", "",
       "Serve the ProvisioningRequests of the class all-or-nothing.oci-autoscaler",
       Into(&S::provisioning_requests, ParseSwitch), Form::kSwitch},
      {"startup-taint", "KEY",
       "A taint that new Nodes soon lose, to leave out of templates; repeatable",
       Into(&S::startup_taints, ParseTaintKey), Form::kList},
      {"split-outdated", "",
       "Show machines that are unlike new ones as a group that only shrinks (default true)",
       Into(&S::split_outdated, ParseSwitch), Form::kSwitch},
      {"list-interval", "DURATION", "Between checks for outside changes (default 15s)",
       Into(&S::list_interval, ParseInterval)},
      {"refresh-interval",
       "DURATION",
       "Between full reads of an idle pool (default 10m)",
       Into(&S::refresh_interval, ParseInterval),
       Form::kValue,
       {"OCI_REFRESH_INTERVAL"},
       "refresh-interval"},
      {"read-lag", "DURATION", "How long OCI's reads may lag (default 20s)",
       Into(&S::read_lag, ParseInterval)},
      {"autoscaler-timeout", "DURATION",
       "Drop unsent deletions after this long without a call (default: 3 loops, at least 30s)",
       Into(&S::autoscaler_timeout, ParseInterval)},
      {"shutdown-grace", "DURATION", "How long to work on owed writes after SIGTERM (default 25s)",
       Into(&S::shutdown_grace, ParseInterval)},
      {"priority-pattern", "REGEX",
       "One of the priority expander's, to warn if it matches no pool; repeatable",
       Into(&S::priority_patterns, ParseText), Form::kList},
      {"autoscaler-version",
       "VERSION",
       "The autoscaler's, for check to compare with the cluster's",
       Into(&S::autoscaler_version, ParseText),
       Form::kValue,
       {"AUTOSCALER_VERSION"}},
      {"autoscaler-arg", "FLAG",
       "One of the autoscaler's arguments, whose limits and drain rules replacement keeps to; "
       "repeatable",
       [](S& settings, const Values& values) -> absl::Status {
         ASSIGN_OR_RETURN(settings.autoscaler, ParseAutoscalerArgs(values));
         return absl::OkStatus();
       },
       Form::kArguments},
      {"log-format", "FORMAT", "text (default), or json for one object a line",
       Into(&S::log_format, ParseLogFormat)},
      {"v", "N", "Log verbosity", Into(&S::verbosity, ParseLevel)}};
  return options;
}

absl::StatusOr<Settings> LoadSettings(const SettingsSources& sources) {
  Settings settings;
  BadVariables bad = ReadEnvironment(sources.environment, settings);
  if (!sources.ini_file.empty()) RETURN_IF_ERROR(ReadIni(sources.ini_file, settings, bad));
  if (!sources.yaml_file.empty()) RETURN_IF_ERROR(ReadYaml(sources, settings, bad));
  if (!sources.values_file.empty()) RETURN_IF_ERROR(ReadValues(sources.values_file, settings, bad));
  if (sources.flags.contains("catalog")) settings.catalog_key.clear();
  for (const Option& option : Options()) {
    if (!sources.flags.contains(option.flag)) continue;
    RETURN_IF_ERROR(
        base::WithContext(option.set(settings, sources.flags.at(option.flag)), "--" + option.flag));
    bad.erase(option.flag);
  }
  for (const auto& [flag, status] : bad) RETURN_IF_ERROR(status);
  if (!sources.only_pool.empty()) {
    settings.pools = {{.id = sources.only_pool, .max = kLargestPool}};
    settings.discovery.clear();
    settings.families.clear();
    settings.move_back.clear();
  }
  for (DiscoverySpec& spec : settings.discovery) {
    if (spec.compartment.empty()) spec.compartment = settings.compartment;
  }
  if (!sources.pools_optional) RETURN_IF_ERROR(ValidatePools(settings));
  RETURN_IF_ERROR(Validate(settings));
  return settings;
}

}  // namespace provider
