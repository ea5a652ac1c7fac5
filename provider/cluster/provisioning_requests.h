// The calls by which ProvisioningRequests are served. Thread-safe.
#pragma once

#include "provider/cluster/kube_access.h"
#include "provider/model/provisioning_request.h"

namespace provider {

class ProvisioningApi {
 public:
  // Of the requests in every namespace.
  static constexpr char kPath[] = "/apis/autoscaling.x-k8s.io/v1/provisioningrequests";

  // The arguments must outlive it.
  ProvisioningApi(const KubeAccess& access, http::Transport& transport)
      : access_(access), transport_(transport) {}

  absl::StatusOr<PodTemplate> GetTemplate(const ObjectName& name) const;

  // Each is OK too if the request has changed or gone meanwhile, which the watch will show.
  absl::Status SetConditions(const ProvisioningRequest& request,
                             const Conditions& conditions) const;
  // It has the same name each time, so there is never more than one.
  absl::Status CreateAttemptFor(const ProvisioningRequest& request) const;
  absl::Status Delete(const ProvisioningRequest& attempt) const;

 private:
  const KubeAccess& access_;
  http::Transport& transport_;
};

}  // namespace provider
