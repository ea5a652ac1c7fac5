#include "provider/families/taints.h"

#include <re2/re2.h>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/templates/boot/boot_facts.h"
#include "provider/templates/boot/shell.h"
#include "provider/templates/boot/user_data.h"

namespace provider {
namespace {

constexpr char kUserData[] = "user_data";
constexpr char kExtraArgs[] = "kubelet-extra-args";
// What OKE runs for a pool that has no user data.
constexpr char kDefaultScript[] = R"(#!/bin/bash
curl --fail -H "Authorization: Bearer Oracle" -L0 http://169.254.169.254/opc/v2/instance/metadata/oke_init_script | base64 --decode >/var/run/oke-init.sh
bash /var/run/oke-init.sh
)";

// The kubelet takes the flag only once.
std::string WithTaints(std::string arguments, const Taints& taints) {
  static const RE2 kFlag(R"(\s*--register-with-taints[= ]\S+)");
  RE2::GlobalReplace(&arguments, kFlag, "");
  return absl::StrCat(arguments, arguments.empty() ? "" : " ", "--register-with-taints=",
                      absl::StrJoin(taints, ",", [](std::string* out, const auto& taint) {
                        *out += FormatTaint(taint);
                      }));
}

// Empty unless it is a plain script that starts OKE's own once, on a line of its own, with no
// arguments but the kubelet's, spelt out.
std::string Edited(std::string script, const std::string& inherited, const Taints& taints) {
  static const RE2 kStart(
      R"re((?m)^((?:sudo )?(?:bash|sh) /var/run/oke-init\.sh)(?: +--kubelet-extra-args +"([^"$`\\]*)")? *$)re");
  std::string start;
  std::string own;
  if (!script.starts_with("#!") || !RE2::PartialMatch(script, kStart, &start, &own)) return "";
  // On some other path the node might join without the taints.
  if (std::ranges::any_of(SplitShell(script), [](const ShellCommand& command) {
        return command.conditional && std::ranges::count(command.words, "/var/run/oke-init.sh") > 0;
      }))
    return "";
  const std::string arguments = WithTaints(own.empty() ? inherited : own, taints);
  if (arguments.find_first_of("\"$`\\\n") != std::string::npos) return "";
  const std::string line = absl::StrCat(start, " --kubelet-extra-args \"", arguments, "\"");
  return RE2::GlobalReplace(&script, kStart, line) == 1 ? script : "";
}

bool ReadsExtraArgs(const std::string& user_data) {
  return std::ranges::any_of(
      UnwrapUserData(user_data).value_or(std::vector<std::string>()), [](const std::string& part) {
        return RE2::PartialMatch(part, R"((?m)^[^#\n]*metadata/kubelet-extra-args)") &&
               !absl::StrContains(part, "register-with-taints");
      });
}

}  // namespace

absl::StatusOr<std::map<std::string, std::string>> MetadataForTaints(
    const std::map<std::string, std::string>& base, const Taints& taints) {
  std::map<std::string, std::string> changes;
  if (taints.empty()) return changes;
  const auto get = [&](const char* key) { return base.contains(key) ? base.at(key) : ""; };
  Taints all = ReadBootFacts(base).kubelet.taints;
  Overlay(all, taints);
  changes[kExtraArgs] = WithTaints(get(kExtraArgs), all);
  if (ReadsExtraArgs(get(kUserData))) return changes;

  std::string script = kDefaultScript;
  if (!get(kUserData).empty() && !absl::Base64Unescape(get(kUserData), &script)) script.clear();
  changes[kUserData] = absl::Base64Escape(Edited(std::move(script), get(kExtraArgs), all));
  // The script may name taints of its own elsewhere.
  if (const BootFacts boot = ReadBootFacts({{kUserData, changes[kUserData]}});
      boot.kubelet.taints == all && !boot.in_doubt)
    return changes;
  return absl::FailedPreconditionError(
      "the base's user data is not known to apply the family's taints. Have it end in the plain "
      "line "
      "\"bash /var/run/oke-init.sh\", or give the kubelet the metadata key kubelet-extra-args; or "
      "put the taints in a base of their own");
}

}  // namespace provider
