// OCIDs, with one type per kind of resource so that they cannot be swapped. Value types.
#pragma once

#include <compare>
#include <memory>
#include <ostream>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace ocisdk {

// Copies share their text: an OCID is long, and each machine's is kept in several places.
template <typename Tag>
class Id {
 public:
  Id() = default;
  explicit Id(absl::string_view value) : value_(std::make_shared<const std::string>(value)) {}

  const std::string& str() const { return value_ ? *value_ : kNone; }
  bool empty() const { return str().empty(); }

  friend bool operator==(const Id& a, const Id& b) {
    return a.value_ == b.value_ || a.str() == b.str();
  }
  friend std::strong_ordering operator<=>(const Id& a, const Id& b) { return a.str() <=> b.str(); }
  friend std::ostream& operator<<(std::ostream& out, const Id& id) { return out << id.str(); }

 private:
  static inline const std::string kNone;
  std::shared_ptr<const std::string> value_;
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
