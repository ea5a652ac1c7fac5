// The parts of a Node that we read from the API server. Value type.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocisdk/base/json.h"
#include "provider/groups/node_matcher.h"

namespace provider {

struct KubeNode {
  struct Taint {
    std::string key;
    std::string value;
    std::string effect;
    // The whole of it, to write back unchanged.
    std::string json;
  };

  static KubeNode From(const ocisdk::Json& json);
  // As the autoscaler would present it. Borrows from this.
  NodeRef Ref() const;

  std::string name;
  std::string resource_version;
  std::string provider_id;
  Labels labels;
  std::map<std::string, std::string> annotations;
  std::vector<Taint> taints;
  std::map<std::string, std::string> capacity;
  std::map<std::string, std::string> allocatable;
  std::vector<std::string> addresses;
  bool ready = false;
};

}  // namespace provider
