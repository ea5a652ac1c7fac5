// The kubelet's settings that shape a Node, wherever they were found. Value types; not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "provider/model/kube/labels.h"
#include "provider/model/kube/quantity.h"

namespace provider {

enum class Setting {
  kLabels,
  kTaints,
  kMaxPods,
  kKubeReserved,
  kSystemReserved,
  kReservedCpus,
  kEviction,
  kKubeletArg
};

// By the names in the kubelet's flags and configuration, and in k3s's, RKE2's and Talos'.
std::optional<Setting> SettingNamed(absl::string_view name);

std::pair<std::string, std::string> Halves(absl::string_view text, const char* separators);
std::optional<int> PositiveCount(absl::string_view text);

// The kubelet's hard eviction threshold: the greater of an amount and a share of the capacity.
struct Threshold {
  Quantity amount;
  float share = 0;
};

struct KubeletSettings {
  // One entry of a setting's list. False if it cannot be used.
  bool Take(Setting setting, const std::string& entry);
  // Of two values for the pods, a reservation or a threshold, keeps the one that leaves less.
  void KeepStricter(const KubeletSettings& other);

  Labels labels;
  Taints taints;
  std::optional<int> max_pods;
  Resources kube_reserved;
  Resources system_reserved;
  // Replaces the CPU of both reservations.
  std::optional<int> reserved_cpus;
  // By resource.
  std::map<std::string, Threshold> eviction;
};

}  // namespace provider
