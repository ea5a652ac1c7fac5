#include "provider/cli/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/config/autoscaler_flags.h"

namespace provider {
namespace {

constexpr char kAbout[] =
    "Lets Kubernetes' cluster-autoscaler (--cloud-provider=externalgrpc) scale OCI instance pools\n"
    "and OKE node pools. Without a subcommand it serves; the subcommands take the same options,\n"
    "and all but prune --yes and clean-up only read.\n";
constexpr char kExamples[] = R"(
Examples:
  oci-autoscaler-provider check --nodes=0:10:ocid1.nodepool.oc1.iad.aaaa
  oci-autoscaler-provider template ocid1.nodepool.oc1.iad.aaaa --explain
  oci-autoscaler-provider why -f deployment.yaml --values=values.yaml
  oci-autoscaler-provider --address=127.0.0.1:8086 --config=pools.yaml

Exit status: 0 success, 1 failure, a check that found errors or a pod that can wake no pool,
2 bad options or settings.)";

void AddSettings(CLI::App& app, SettingsSources& sources) {
  CLI::Option* config = app.add_option("--config", sources.yaml_file,
                                       "YAML: any flag below in camelCase, and per-pool settings")
                            ->type_name("FILE");
  app.add_option("--values", sources.values_file,
                 "For a subcommand: the Helm chart's values, in the place of that")
      ->type_name("FILE")
      ->excludes(config);
  app.add_option("--cloud-config", sources.ini_file, "The in-tree provider's INI file")
      ->type_name("FILE");
  for (const Option& option : Options()) {
    const std::string name = "--" + option.flag;
    CLI::Option* flag = option.form == Option::Form::kSwitch
                            ? app.add_flag(name)
                            : app.add_option(name)->type_name(option.value_name);
    flag->description(option.help)->take_all();
  }
}

// The options of `policy` that need parsing.
struct IdentityFlags {
  std::string auth;
  std::string group = "oci-autoscaler";
  std::string service_account = "kube-system/oci-autoscaler-provider";
  std::string cluster;
};

absl::StatusOr<Identity> IdentityOf(const IdentityFlags& flags, Auth own) {
  Identity identity{own, flags.group};
  if (!flags.auth.empty()) {
    ASSIGN_OR_RETURN(identity.auth, base::WithContext(ParseAuth(flags.auth), "--for"));
  }
  ASSIGN_OR_RETURN(identity.service_account,
                   base::WithContext(ParseObjectName(flags.service_account), "--service-account"));
  if (flags.group.empty() || !std::ranges::all_of(flags.group, [](char c) {
        return absl::ascii_isalnum(c) || absl::StrContains("-_.+/'", c);
      }))
    return absl::InvalidArgumentError(
        "--group: expected a name without spaces, or 'DOMAIN'/'NAME'");
  if (flags.cluster.empty()) return identity;
  if (ocisdk::OcidType(flags.cluster).empty())
    return absl::InvalidArgumentError("--cluster: expected an OCID");
  identity.cluster = ocisdk::ClusterId(flags.cluster);
  return identity;
}

void AddCommands(CLI::App& app, CommandLine& command, IdentityFlags& identity) {
  const auto add = [&](Subcommand subcommand, const char* name, const char* help) {
    CLI::App* parser = app.add_subcommand(name, help)->fallthrough();
    parser->footer("It also takes every option of oci-autoscaler-provider --help.");
    parser->callback([&command, subcommand] { command.subcommand = subcommand; });
    std::vector<std::string> forms = {"text", "json"};
    if (subcommand == Subcommand::kPolicy) forms.emplace_back("terraform");
    const auto choose = [&command](const std::string& form) {
      command.json = form == "json";
      command.policy.terraform = form == "terraform";
    };
    parser->add_option_function<std::string>("-o,--output", choose, "The form of the output")
        ->check(CLI::IsMember(forms));
    if (subcommand == Subcommand::kCheck || subcommand == Subcommand::kGroups ||
        subcommand == Subcommand::kWhy || subcommand == Subcommand::kStatus)
      parser->add_flag_callback(
          "--all", [&command] { command.detail = Detail::kAll; },
          "Show each member of a large family");
    return parser;
  };
  add(Subcommand::kCheck, "check", "Check credentials, permissions and pools, and say what to fix");
  add(Subcommand::kGroups, "groups", "List the pools with their sizes, GPUs, costs and problems");
  CLI::App* node = add(Subcommand::kTemplate, "template", "Print the Node that a pool would add");
  node->add_option("POOL", command.pool, "Its OCID, or the name of a configured pool")->required();
  node->add_flag("--explain", command.explain,
                 "Say where each value comes from, and compare with real Nodes");
  CLI::App* why = add(Subcommand::kWhy, "why", "Say what keeps a pod from waking each pool");
  CLI::Option* pod = why->add_option("POD", command.pod, "NAMESPACE/NAME, in the cluster");
  why->add_option("-f,--file", command.file, "Pods or workloads, as YAML or JSON; - for the input")
      ->excludes(pod);
  add(Subcommand::kPlan, "plan", "Show which nodes would be replaced, and what keeps the rest");
  add(Subcommand::kCost, "cost", "Show who the bill is for, and how much of it is idle")
      ->add_option_function<std::string>(
          "--by",
          [&command](const std::string& text) {
            const absl::StatusOr<CostKey> key = ParseCostKey(text);
            if (!key.ok()) throw CLI::ValidationError("--by", std::string(key.status().message()));
            command.cost_by = *key;
          },
          "family (default), namespace, or label:KEY for a label of the pods")
      ->type_name("WHAT");

  CLI::App* policy =
      add(Subcommand::kPolicy, "policy", "Print the IAM policy that the provider needs");
  policy->add_option("--for", identity.auth, "How the provider will sign in (default: as --auth)")
      ->type_name("WAY");
  policy->add_option("--group", identity.group, "Its group or dynamic group")
      ->capture_default_str();
  policy->add_option("--service-account", identity.service_account, "For workload identity")
      ->capture_default_str();
  policy
      ->add_option("--cluster", identity.cluster,
                   "For workload identity (default: the node pools')")
      ->type_name("OCID");
  policy->add_flag("--read-only", command.policy.read_only, "Only what a paused provider needs");

  add(Subcommand::kStatus, "status", "Print a running provider's state and history")
      ->add_option("TEXT", command.filter, "Only history that mentions this Node, pool or word");
  add(Subcommand::kMigrate, "migrate", "Turn the in-tree autoscaler's Deployment into chart values")
      ->add_option("-f,--file", command.file, "Its manifest; - for the input")
      ->required();
  CLI::App* prune = add(Subcommand::kPrune, "prune",
                        "Show the empty pools that families have retired, or delete them");
  prune->add_flag("--all", command.prune.all,
                  "Also members' present pools, which are made again when needed");
  prune->add_flag("--yes", command.prune.confirmed, "Delete them");
  add(Subcommand::kCleanUp, "clean-up", "Remove what a provider that has gone left in the cluster")
      ->add_option("--once-gone", command.once_gone,
                   "First wait until no Deployment or pod has these labels")
      ->type_name("SELECTOR");
  app.require_subcommand(0, 1);
}

absl::Status RefuseAutoscalerFlags(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const std::string flag = argument.substr(0, argument.find('='));
    if (!flag.starts_with("--") || !IsAutoscalerFlag(flag.substr(2))) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        base::Printable(flag),
        " is a flag of the cluster-autoscaler, not of this provider; give it to the autoscaler (in "
        "the chart, under autoscaler). The migrate command sorts a whole Deployment"));
  }
  return absl::OkStatus();
}

absl::StatusOr<CommandLine> ReadArguments(std::vector<std::string> arguments,
                                          IdentityFlags& identity) {
  RETURN_IF_ERROR(RefuseAutoscalerFlags(arguments));
  CommandLine command;
  try {
    CLI::App app(kAbout, "oci-autoscaler-provider");
    app.get_formatter()->column_width(36);
    const CLI::Option* version =
        app.add_flag("--version")->description("Print the version and exit");
    AddSettings(app, command.sources);
    AddCommands(app, command, identity);
    app.footer(kExamples);
    for (const Option& option : Options()) {
      // CLI11 would take the next argument for the value of "--name=".
      if (std::erase(arguments, "--" + option.flag + "=") > 0)
        command.sources.flags[option.flag] = {""};
    }
    std::ranges::reverse(arguments);
    try {
      app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
      return CommandLine{.output = app.help()};
    }
    if (version->count() > 0) return CommandLine{"oci-autoscaler-provider " PROVIDER_VERSION "\n"};
    for (const Option& option : Options()) {
      if (const CLI::Option* flag = app["--" + option.flag]; flag->count() > 0)
        command.sources.flags[option.flag] = flag->results();
    }
  } catch (const CLI::Error& error) {
    return absl::InvalidArgumentError(absl::StrCat(error.what(), " (see --help)"));
  }
  return command;
}

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> arguments,
                                             const base::Environment& environment) {
  IdentityFlags identity;
  ASSIGN_OR_RETURN(CommandLine command, ReadArguments(std::move(arguments), identity));
  const Subcommand subcommand = command.subcommand;
  if (!command.output.empty() || subcommand == Subcommand::kMigrate) return command;
  command.sources.pools_optional = subcommand == Subcommand::kPolicy ||
                                   subcommand == Subcommand::kStatus ||
                                   subcommand == Subcommand::kCleanUp;
  command.sources.environment = environment;
  if (const ocisdk::PoolId pool(command.pool); KindOf(pool)) command.sources.only_pool = pool;
  ASSIGN_OR_RETURN(command.settings, LoadSettings(command.sources));
  const Settings& settings = command.settings;
  if (subcommand == Subcommand::kNone && !command.sources.values_file.empty())
    return absl::InvalidArgumentError("--values is only for the subcommands; serve with --config");
  if (subcommand == Subcommand::kCost && command.cost_by.kind != CostKey::Kind::kFamily &&
      !settings.has_kubernetes())
    return absl::InvalidArgumentError(
        "that looks at the pods; give --kubeconfig=FILE or --in-cluster");
  if (subcommand == Subcommand::kNone) RETURN_IF_ERROR(ValidateServing(settings));
  if (subcommand == Subcommand::kWhy && command.file.empty()) {
    if (command.pod.empty())
      return absl::InvalidArgumentError("why needs NAMESPACE/POD, or -f FILE");
    if (!settings.has_kubernetes())
      return absl::InvalidArgumentError(
          "to look up a pod, give --kubeconfig=FILE or --in-cluster; or give -f FILE");
  }
  if (subcommand == Subcommand::kPlan && !settings.has_kubernetes())
    return absl::InvalidArgumentError(
        "plan looks at the pods; give --kubeconfig=FILE or --in-cluster");
  ASSIGN_OR_RETURN(command.policy.identity,
                   IdentityOf(identity, settings.chart_auth.value_or(settings.auth)));
  return command;
}

}  // namespace provider
