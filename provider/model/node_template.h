// What a new Node of a pool would look like. Value type.
#pragma once

#include <map>
#include <string>

#include "provider/model/kube/labels.h"
#include "provider/model/kube/quantity.h"

namespace provider {

// The autoscaler names its copies of a template this, followed by the group's id. So do we.
inline constexpr char kTemplateNamePrefix[] = "template-node-for-";

struct NodeTemplate {
  Labels labels;
  std::map<std::string, std::string> annotations;
  Taints taints;
  Resources capacity;
  Resources allocatable;
};

struct Figure {
  Quantity amount;
  // How it came about, for the user.
  std::string origin;
};

// Where each entry of a template came from, under the same keys.
struct TemplateOrigins {
  std::map<std::string, std::string> labels;
  std::map<Taints::key_type, std::string> taints;
  std::map<std::string, std::string> capacity;
  std::map<std::string, std::string> allocatable;
};

}  // namespace provider
