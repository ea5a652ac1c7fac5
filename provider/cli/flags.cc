#include "provider/cli/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "ocisdk/base/status.h"

namespace provider {

absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> arguments,
                                             const ocisdk::Environment& environment) {
  CommandLine command{.sources = {.environment = environment}};
  try {
    CLI::App app(
        "Lets Kubernetes' cluster-autoscaler (--cloud-provider=externalgrpc) scale OCI instance "
        "pools and OKE node pools.",
        "oci-autoscaler-provider");
    const CLI::Option* version =
        app.add_flag("--version")->description("Print the version and exit");
    app.add_option("--config", command.sources.yaml_file,
                   "YAML: any flag below in camelCase, and per-pool settings")
        ->type_name("FILE");
    app.add_option("--cloud-config", command.sources.ini_file, "The in-tree provider's INI file")
        ->type_name("FILE");
    for (const Option& option : Options()) {
      const std::string name = "--" + option.flag;
      CLI::Option* flag = option.form == Option::Form::kSwitch
                              ? app.add_flag(name)
                              : app.add_option(name)->type_name(option.value_name);
      flag->description(option.help)->take_all();
      // CLI11 would take the next argument for the value of "--name=".
      if (std::erase(arguments, name + "=") > 0) command.sources.flags[option.flag] = {""};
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
  ASSIGN_OR_RETURN(command.settings, LoadSettings(command.sources));
  return command;
}

}  // namespace provider
