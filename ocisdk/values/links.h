// The other resources that a launch uses, each of which needs a permission. Value type.
#pragma once

#include <set>
#include <string>

#include "base/json.h"

namespace ocisdk {

struct Links {
  // Takes in those that the object's own fields name.
  void Read(const base::Json& json);
  void Add(const Links& other);
  bool operator==(const Links&) const = default;

  // In lower case, since OCI ignores it.
  std::set<std::string> tag_namespaces;
  std::set<std::string> kms_keys;
  std::set<std::string> subnets;
  std::set<std::string> compute_clusters;
  bool security_groups = false;
  bool host_group = false;
  bool dedicated_host = false;
  bool placement_group = false;
};

}  // namespace ocisdk
