#include "provider/cluster/exec_plugin.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/status.h"

namespace provider {
namespace {

// Oracle's CLI takes seconds to start.
constexpr absl::Duration kPluginTimeLimit = absl::Seconds(30);
// So that a credential does not expire on its way, and a failing plugin is not run for each call.
constexpr absl::Duration kPluginMargin = absl::Seconds(5);

}  // namespace

ExecPlugin::Config ExecPlugin::Read(const Yaml& exec, const std::string& folder,
                                    const base::JsonText& cluster,
                                    const base::Environment& environment) {
  using base::JsonText;
  std::string program = exec["command"].String();
  if (program.empty()) exec.Check(absl::InvalidArgumentError("names no command"));
  if (program.find('/') != std::string::npos)
    program = (std::filesystem::path(folder) / program).string();
  if (exec["interactiveMode"].String() == "Always")
    exec["interactiveMode"].Check(
        absl::InvalidArgumentError("the plugin gets no terminal, so it must not need one"));

  Config config{{{program}, environment.variables()},
                exec["apiVersion"].String(),
                exec["installHint"].String()};
  if (config.api_version.empty()) config.api_version = "client.authentication.k8s.io/v1beta1";
  for (const Yaml& argument : exec["args"].Items())
    config.command.arguments.push_back(argument.String());
  for (const Yaml& variable : exec["env"].Items())
    config.command.environment[variable["name"].String()] = variable["value"].String();
  const JsonText spec = JsonText::SparseObject(
      {{"interactive", false},
       {"cluster", exec["provideClusterInfo"].Bool().value_or(false) ? cluster : JsonText()}});
  config.command.environment["KUBERNETES_EXEC_INFO"] =
      JsonText::Object(
          {{"kind", "ExecCredential"}, {"apiVersion", config.api_version}, {"spec", spec}})
          .str();
  return config;
}

absl::StatusOr<ExecCredential> ExecPlugin::Get() {
  const base::MutexLock lock(mutex_);
  if (clock_.WallNow() < kept_until_) return last_;
  last_ = base::WithContext(
      Run(), "the kubeconfig's plugin " + base::Printable(config_.command.arguments.at(0)));
  kept_until_ = last_.ok() ? last_->expires - kPluginMargin : clock_.WallNow() + kPluginMargin;
  return last_;
}

void ExecPlugin::Reject() {
  const base::MutexLock lock(mutex_);
  kept_until_ = absl::InfinitePast();
}

absl::StatusOr<ExecCredential> ExecPlugin::Run() const {
  const absl::StatusOr<std::string> output = run_(config_.command, kPluginTimeLimit);
  // One code for all, so that no caller takes a missing program for a missing object.
  if (!output.ok()) {
    const bool hint = absl::IsNotFound(output.status()) && !config_.install_hint.empty();
    return absl::UnauthenticatedError(absl::StrCat(
        output.status().message(), hint ? "; " + base::Printable(config_.install_hint) : ""));
  }
  absl::StatusOr<ExecCredential> credential = base::ReadJson(*output, [](const base::Json& json) {
    const base::Json status = json["status"];
    return ExecCredential{status["token"].String(), status["clientCertificateData"].String(),
                          status["clientKeyData"].String(),
                          status["expirationTimestamp"].Time().value_or(absl::InfiniteFuture())};
  });
  if (credential.ok() && (!credential->token.empty() || !credential->key.empty()))
    return credential;
  // Its output is not quoted, since that may be a secret.
  return absl::UnauthenticatedError("printed no ExecCredential with a token or a certificate");
}

}  // namespace provider
