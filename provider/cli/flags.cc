#include "provider/cli/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ocisdk/base/status.h"

namespace provider {
namespace {

constexpr char kAbout[] =
    "Lets Kubernetes' cluster-autoscaler (--cloud-provider=externalgrpc) scale OCI instance pools\n"
    "and OKE node pools. Without a subcommand it serves; the subcommands only read, and take the\n"
    "same options.\n";
constexpr char kExamples[] = R"(
Examples:
  oci-autoscaler-provider check --nodes=0:10:ocid1.nodepool.oc1.iad.aaaa
  oci-autoscaler-provider template ocid1.nodepool.oc1.iad.aaaa --explain
  oci-autoscaler-provider --address=127.0.0.1:8086 --config=pools.yaml

Exit status: 0 success, 1 failure or a check that found errors, 2 bad options or settings.)";

void AddSettings(CLI::App& app, SettingsSources& sources) {
  app.add_option("--config", sources.yaml_file,
                 "YAML: any flag below in camelCase, and per-pool settings")
      ->type_name("FILE");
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

void AddCommands(CLI::App& app, CommandLine& command) {
  const auto add = [&](Subcommand subcommand, const char* name, const char* help) {
    CLI::App* parser = app.add_subcommand(name, help)->fallthrough();
    parser->footer("It also takes every option of oci-autoscaler-provider --help.");
    parser->callback([&command, subcommand] { command.subcommand = subcommand; });
    parser
        ->add_option_function<std::string>(
            "-o,--output", [&command](const std::string& form) { command.json = form == "json"; },
            "The form of the output")
        ->check(CLI::IsMember({"text", "json"}));
    return parser;
  };
  add(Subcommand::kCheck, "check", "Check credentials, permissions and pools, and say what to fix");
  add(Subcommand::kGroups, "groups", "List the pools with their sizes, GPUs, prices and problems");
  CLI::App* node = add(Subcommand::kTemplate, "template", "Print the Node that a pool would add");
  node->add_option("POOL", command.pool, "Its OCID, or the name of a configured pool")->required();
  node->add_flag("--explain", command.explain,
                 "Say where each value comes from, and compare with real Nodes");
  app.require_subcommand(0, 1);
}

absl::StatusOr<CommandLine> ReadArguments(std::vector<std::string> arguments) {
  CommandLine command;
  try {
    CLI::App app(kAbout, "oci-autoscaler-provider");
    app.get_formatter()->column_width(36);
    const CLI::Option* version =
        app.add_flag("--version")->description("Print the version and exit");
    AddSettings(app, command.sources);
    AddCommands(app, command);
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
                                             const ocisdk::Environment& environment) {
  ASSIGN_OR_RETURN(CommandLine command, ReadArguments(std::move(arguments)));
  if (!command.output.empty()) return command;
  command.sources.environment = environment;
  if (const ocisdk::PoolId pool(command.pool); KindOf(pool)) command.sources.only_pool = pool;
  ASSIGN_OR_RETURN(command.settings, LoadSettings(command.sources));
  if (command.subcommand == Subcommand::kNone) RETURN_IF_ERROR(ValidateServing(command.settings));
  return command;
}

}  // namespace provider
