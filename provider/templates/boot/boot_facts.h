// What a machine's metadata and user data say about the Node that it will register.
// Pure function; nothing in the result's warnings quotes the input.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "provider/kube/labels.h"
#include "provider/kube/quantity.h"

namespace provider {

// The kubelet's hard eviction threshold: an amount, or a share of the capacity.
struct Threshold {
  Quantity amount;
  float share = 0;
};

struct BootFacts {
  Labels labels;
  Taints taints;
  std::optional<int> max_pods;
  Resources kube_reserved;
  Resources system_reserved;
  // Replaces the CPU of both reservations.
  std::optional<int> reserved_cpus;
  // By resource.
  std::map<std::string, Threshold> eviction;

  bool joins_oke = false;
  bool grows_root = false;
  // A self-managed OKE worker's pod networking.
  bool vcn_native = false;
  std::optional<int> oke_max_pods;

  std::vector<std::string> warnings;
};

BootFacts ReadBootFacts(const std::map<std::string, std::string>& metadata);

}  // namespace provider
