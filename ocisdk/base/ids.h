// OCIDs, with one type per kind of resource so that they cannot be swapped. Value types.
#pragma once

#include <compare>
#include <ostream>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace ocisdk {

template <typename Tag>
class Id {
 public:
  Id() = default;
  explicit Id(absl::string_view value) : value_(value) {}

  const std::string& str() const { return value_; }
  bool empty() const { return value_.empty(); }

  friend auto operator<=>(const Id&, const Id&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Id& id) { return out << id.value_; }

 private:
  std::string value_;
};

using ClusterId = Id<struct ClusterTag>;
using ClusterNetworkId = Id<struct ClusterNetworkTag>;
using CompartmentId = Id<struct CompartmentTag>;
using InstanceConfigurationId = Id<struct InstanceConfigurationTag>;
using InstanceId = Id<struct InstanceTag>;
// An instance pool or a node pool.
using PoolId = Id<struct PoolTag>;
using WorkRequestId = Id<struct WorkRequestTag>;

// The <type> of "ocid1.<type>.<realm>.<region>.<id>", or empty if `text` is no OCID.
absl::string_view OcidType(absl::string_view text);

}  // namespace ocisdk
