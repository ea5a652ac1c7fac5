// The name of a Kubernetes object. Value type.
#pragma once

#include <string>

namespace provider {

struct ObjectName {
  std::string in_namespace;
  std::string name;
};

inline std::string KeyOf(const ObjectName& name) { return name.in_namespace + "/" + name.name; }

}  // namespace provider
