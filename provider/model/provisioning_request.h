// Kubernetes' ProvisioningRequest: a wish for the nodes of some pods that do not exist yet. Value
// types.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "provider/model/kube/object_name.h"
#include "provider/model/pod.h"

namespace provider {

// The class that we serve. The autoscaler ignores it.
inline constexpr char kOurProvisioningClass[] = "all-or-nothing.oci-autoscaler";

// The types of its conditions.
inline constexpr char kAccepted[] = "Accepted";
inline constexpr char kProvisioned[] = "Provisioned";
inline constexpr char kBookingExpired[] = "BookingExpired";
inline constexpr char kFailed[] = "Failed";

struct Condition {
  bool holds = false;
  std::string reason;
  std::string message;
  // When `holds` last changed.
  absl::Time since = absl::InfinitePast();

  bool operator==(const Condition&) const = default;
};

// By type.
using Conditions = std::map<std::string, Condition>;

struct ProvisioningRequest {
  struct PodSet {
    // A PodTemplate in its namespace.
    std::string template_name;
    int count = 0;
  };

  static ProvisioningRequest From(const base::Json& json);

  bool Is(const char* type) const { return conditions.contains(type) && conditions.at(type).holds; }
  int64_t CountPods() const;

  ObjectName name;
  std::string uid;
  std::string resource_version;
  absl::Time created = absl::InfinitePast();
  std::string provisioning_class;
  std::vector<PodSet> pod_sets;
  Conditions conditions;
  // Only for one that we made, as an attempt to serve the request with this uid.
  std::string attempt_for;
};

struct PodTemplate {
  static PodTemplate From(const base::Json& json);

  // It counts as unschedulable.
  std::shared_ptr<const Pod> pod;
  bool has_resource_claims = false;
};

}  // namespace provider
