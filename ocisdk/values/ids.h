// OCIDs, with one type per kind of resource so that they cannot be swapped. Value types.
#pragma once

#include "absl/strings/string_view.h"
#include "base/id.h"

namespace ocisdk {

using ClusterId = base::Id<struct ClusterTag>;
using CompartmentId = base::Id<struct CompartmentTag>;
using ImageId = base::Id<struct ImageTag>;
using InstanceConfigurationId = base::Id<struct InstanceConfigurationTag>;
using InstanceId = base::Id<struct InstanceTag>;
// An instance pool or a node pool.
using PoolId = base::Id<struct PoolTag>;
using ReservationId = base::Id<struct ReservationTag>;
using SubnetId = base::Id<struct SubnetTag>;
using WorkRequestId = base::Id<struct WorkRequestTag>;

// The <type> of "ocid1.<type>.<realm>.<region>.<id>", or empty if `text` is no OCID.
absl::string_view OcidType(absl::string_view text);

}  // namespace ocisdk
