// What a new Node of a pool would look like. Value type.
#pragma once

#include <map>
#include <string>

#include "provider/kube/labels.h"
#include "provider/kube/quantity.h"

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

}  // namespace provider
