// What a machine's metadata and user data say about the Node that it will register.
// Pure function; nothing in the result's warnings quotes the input.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "provider/templates/boot/kubelet_settings.h"

namespace provider {

struct BootFacts {
  KubeletSettings kubelet;
  // The strictest of the limits that are set only under some condition.
  KubeletSettings possible;

  bool joins_oke = false;
  bool grows_root = false;
  // A self-managed OKE worker's pod networking.
  bool vcn_native = false;
  std::optional<int> oke_max_pods;

  std::vector<std::string> warnings;
};

BootFacts ReadBootFacts(const std::map<std::string, std::string>& metadata);

}  // namespace provider
