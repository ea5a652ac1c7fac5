#include "provider/templates/boot/kubelet_settings.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace provider {
namespace {

template <typename Map>
bool AddEntries(Map& map, const absl::StatusOr<Map>& entries) {
  if (entries.ok()) Overlay(map, *entries);
  return entries.ok();
}

}  // namespace

std::optional<Setting> SettingNamed(absl::string_view name) {
  // k3s appends with a '+'.
  absl::ConsumeSuffix(&name, "+");
  if (name == "node-labels" || name == "node-label") return Setting::kLabels;
  if (name == "register-with-taints" || name == "node-taint" || name == "registerWithTaints" ||
      name == "taints")
    return Setting::kTaints;
  if (name == "max-pods" || name == "maxPods") return Setting::kMaxPods;
  if (name == "kube-reserved" || name == "kubeReserved") return Setting::kKubeReserved;
  if (name == "system-reserved" || name == "systemReserved") return Setting::kSystemReserved;
  if (name == "reserved-cpus" || name == "reservedSystemCPUs") return Setting::kReservedCpus;
  if (name == "eviction-hard" || name == "evictionHard") return Setting::kEviction;
  if (name == "kubelet-arg") return Setting::kKubeletArg;
  return std::nullopt;
}

std::optional<int> PositiveCount(absl::string_view text) {
  int count = 0;
  return absl::SimpleAtoi(text, &count) && count > 0 ? std::optional(count) : std::nullopt;
}

bool KubeletSettings::Take(Setting setting, const std::string& entry) {
  if (setting == Setting::kLabels) return AddEntries(labels, ParseLabels(entry));
  if (setting == Setting::kTaints) return AddEntries(taints, ParseTaints(entry));
  if (setting == Setting::kMaxPods) return (max_pods = PositiveCount(entry)).has_value();
  const auto halves = [&](const char* separators) -> std::pair<std::string, std::string> {
    return absl::StrSplit(entry, absl::MaxSplits(absl::ByAnyChar(separators), 1));
  };
  if (setting == Setting::kReservedCpus) {
    const auto [from, to] = halves("-");
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(from, &first) || !absl::SimpleAtoi(to.empty() ? from : to, &last) ||
        last < first || last > 4096)
      return false;
    reserved_cpus = std::min(reserved_cpus.value_or(0) + last - first + 1, 4096);
    return true;
  }
  const auto [name, text] = halves("=<");
  const bool share = setting == Setting::kEviction && absl::EndsWith(text, "%");
  const absl::StatusOr<Quantity> amount =
      Quantity::Parse(share ? absl::StripSuffix(text, "%") : text);
  if (!amount.ok() || (share && *amount > Quantity::Units(100))) return false;
  if (setting != Setting::kEviction) {
    (setting == Setting::kKubeReserved ? kube_reserved : system_reserved)[name] = *amount;
  } else if (name == "memory.available" || name == "nodefs.available") {
    eviction[name == "memory.available" ? "memory" : "ephemeral-storage"] =
        share ? Threshold{.share = static_cast<float>(amount->value()) / 100} : Threshold{*amount};
  }
  return true;
}

void KubeletSettings::KeepStricter(const KubeletSettings& other) {
  if (other.max_pods) max_pods = std::min(max_pods.value_or(*other.max_pods), *other.max_pods);
  reserved_cpus = std::max(reserved_cpus, other.reserved_cpus);
  for (const auto& [name, amount] : other.kube_reserved)
    kube_reserved[name] = std::max(kube_reserved[name], amount);
  for (const auto& [name, amount] : other.system_reserved)
    system_reserved[name] = std::max(system_reserved[name], amount);
  for (const auto& [name, threshold] : other.eviction) {
    Threshold& ours = eviction[name];
    ours = {std::max(ours.amount, threshold.amount), std::max(ours.share, threshold.share)};
  }
}

}  // namespace provider
