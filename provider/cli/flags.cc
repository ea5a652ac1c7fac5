#include "provider/cli/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "ocisdk/base/status.h"
#include "provider/config/settings_file.h"

namespace provider {
namespace {

// A flag whose text goes through one of our own parsers.
template <typename Target, typename Value>
CLI::Option* AddParsed(CLI::App& app, const std::string& name, const std::string& type,
                       const std::string& help, Target& target,
                       absl::StatusOr<Value> (*parse)(absl::string_view)) {
  const auto store = [&target, parse, name](const std::string& text) {
    absl::StatusOr<Value> value = parse(text);
    if (!value.ok()) throw CLI::ValidationError(name, std::string(value.status().message()));
    if constexpr (std::is_same_v<Target, std::vector<Value>>) {
      target.push_back(*std::move(value));
    } else {
      target = *std::move(value);
    }
  };
  return app.add_option(name, help)->type_name(type)->each(store);
}

void AddFlags(CLI::App& app, Settings& settings) {
  AddParsed(app, "--nodes", "MIN:MAX:OCID", "An instance pool or OKE node pool; repeatable",
            settings.pools, ParsePoolSpec)
      ->take_all();
  AddParsed(
      app, "--config", "FILE", "YAML file of per-pool settings", settings.rules,
      +[](absl::string_view path) { return LoadPoolRules(std::string(path)); });
  app.add_option("--catalog", settings.catalog_file,
                 "YAML file of your own shape, GPU and price facts");
  AddParsed(app, "--address", "HOST:PORT", "Where to serve gRPC (default :8086)", settings.address,
            ParseListenAddress);
  app.add_option("--cert", settings.tls.cert, "Mutual TLS: the server's certificate");
  app.add_option("--key-cert", settings.tls.key, "Mutual TLS: its private key");
  app.add_option("--ca-cert", settings.tls.ca, "Mutual TLS: the CA that signs clients");
  app.add_flag("--insecure", settings.insecure, "Allow plaintext gRPC off loopback");
  app.add_option("--gpu-label", settings.gpu_label, "The label that marks GPU nodes")
      ->capture_default_str();
  app.add_flag("--check-capacity", settings.check_capacity,
               "Ask OCI for a capacity report before growing a pool");
  AddParsed(app, "--oci-endpoint", "URL", "One base URL for every OCI service", settings.endpoint,
            ParseEndpoint);
  AddParsed(app, "--list-interval", "DURATION", "Between checks for outside changes (default 15s)",
            settings.list_interval, ParseInterval);
  AddParsed(app, "--read-lag", "DURATION", "How long OCI's reads may lag (default 20s)",
            settings.read_lag, ParseInterval);
  AddParsed(app, "--shutdown-grace", "DURATION",
            "How long to work on owed writes after SIGTERM (default 25s)", settings.shutdown_grace,
            ParseInterval);
  app.add_option("--v", settings.verbosity, "Log verbosity");
}

absl::Status ReadEnvironment(const ocisdk::Environment& environment, Settings& settings) {
  if (const std::string text = environment.Get("OCI_REFRESH_INTERVAL"); !text.empty()) {
    ASSIGN_OR_RETURN(settings.refresh_interval,
                     ocisdk::WithContext(ParseInterval(text), "OCI_REFRESH_INTERVAL"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> arguments,
                                             const ocisdk::Environment& environment) {
  CommandLine command;
  RETURN_IF_ERROR(ReadEnvironment(environment, command.settings));
  try {
    CLI::App app(
        "Lets Kubernetes' cluster-autoscaler (--cloud-provider=externalgrpc) scale OCI instance "
        "pools and OKE node pools.\nCredentials come from $OCI_CONFIG_FILE or ~/.oci/config.",
        "oci-autoscaler-provider");
    const CLI::Option* version =
        app.add_flag("--version")->description("Print the version and exit");
    AddFlags(app, command.settings);
    std::ranges::reverse(arguments);
    try {
      app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
      return CommandLine{.output = app.help()};
    }
    if (version->count() > 0) return CommandLine{"oci-autoscaler-provider " PROVIDER_VERSION "\n"};
  } catch (const CLI::Error& error) {
    return absl::InvalidArgumentError(absl::StrCat(error.what(), " (see --help)"));
  }
  RETURN_IF_ERROR(Validate(command.settings));
  return command;
}

}  // namespace provider
