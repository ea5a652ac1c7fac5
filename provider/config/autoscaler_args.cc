#include "provider/config/autoscaler_args.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace provider {
namespace {

bool Parse(absl::string_view text, bool& out) { return absl::SimpleAtob(text, &out); }
bool Parse(absl::string_view text, int& out) { return absl::SimpleAtoi(text, &out); }
bool Parse(absl::string_view text, absl::Duration& out) { return absl::ParseDuration(text, &out); }
bool Parse(absl::string_view text, AutoscalerArgs::Range& out) {
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(text, ':');
  return absl::SimpleAtod(parts.first, &out.min) && absl::SimpleAtod(parts.second, &out.max);
}

// A value may also be the next argument, and a switch may have none.
std::map<std::string, std::string> ByFlag(const std::vector<std::string>& arguments) {
  std::map<std::string, std::string> values;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const absl::string_view argument = absl::StripAsciiWhitespace(arguments[at]);
    const size_t sign = argument.find('=');
    const bool follows = at + 1 < arguments.size() && !arguments[at + 1].starts_with("--");
    values[std::string(argument.substr(0, sign))] = sign != absl::string_view::npos
                                                        ? std::string(argument.substr(sign + 1))
                                                    : follows ? arguments[++at]
                                                              : "true";
  }
  return values;
}

}  // namespace

absl::StatusOr<AutoscalerArgs> ParseAutoscalerArgs(const std::vector<std::string>& arguments) {
  const std::map<std::string, std::string> values = ByFlag(arguments);
  for (const auto& [flag, value] : values) {
    if (!flag.starts_with("-"))
      return absl::InvalidArgumentError(absl::StrCat(
          "expected a flag such as --max-nodes-total=100, found \"", base::Printable(flag), "\""));
  }
  AutoscalerArgs args;
  absl::Status status;
  const auto read = [&](const std::string& flag, auto& out) {
    if (values.contains(flag) && !Parse(values.at(flag), out))
      status = absl::InvalidArgumentError(absl::StrCat(
          "the autoscaler's ", flag, " does not take \"", base::Printable(values.at(flag)), "\""));
  };
  int most_nodes = 0;
  read("--max-nodes-total", most_nodes);
  if (most_nodes > 0) args.nodes.max = most_nodes;
  read("--cores-total", args.cores);
  read("--memory-total", args.memory_gib);
  args.limits_gpus = values.contains("--gpu-total");
  read("--scale-down-enabled", args.scales_down);
  read("--scale-down-unready-enabled", args.scales_down_unready);
  read("--scale-down-delay-after-add", args.delay_after_add);
  read("--scale-down-delay-type-local", args.delay_is_local);
  read("--skip-nodes-with-system-pods", args.skips_system_pods);
  // The autoscaler spells it so.
  read("--blocking-system-pod-distruption-timeout", args.system_pod_timeout);
  read("--skip-nodes-with-local-storage", args.skips_local_storage);
  read("--skip-nodes-with-custom-controller-pods", args.skips_custom_controllers);
  read("--expendable-pods-priority-cutoff", args.lowest_priority);
  RETURN_IF_ERROR(status);
  return args;
}

}  // namespace provider
