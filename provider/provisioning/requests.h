// Serves the ProvisioningRequests of our class. For each it makes an attempt: a request of the
// autoscaler's own class, for which that chooses a pool, grows it and books the nodes. The
// autoscaler calls an attempt provisioned as soon as it has asked for them, so we look for the
// Nodes ourselves, and try again if they do not come. All but the pauses is kept in the requests.
// Time is passed in. Not thread-safe.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/backoff.h"
#include "provider/model/provisioning_request.h"
#include "provider/provisioning/room.h"

namespace provider {

class ProvisioningRequests {
 public:
  // The autoscaler's own, for which it keeps idle nodes for a request.
  static constexpr absl::Duration kBookedFor = absl::Minutes(10);
  static constexpr int kMostPods = 5000;

  using FindTemplate = std::function<absl::StatusOr<PodTemplate>(const ObjectName&)>;

  // It points into the requests that it was made from.
  struct Plan {
    // With all the conditions that each is to have.
    std::vector<std::pair<const ProvisioningRequest*, Conditions>> to_update;
    // The requests that need an attempt, and the attempts that are over.
    std::vector<const ProvisioningRequest*> to_attempt;
    std::vector<const ProvisioningRequest*> to_delete;
    // One pod of each kind that waits for its nodes.
    Objects<Pod> waiting;
  };

  // `requests` are those of every class.
  Plan Step(const Objects<ProvisioningRequest>& requests, const FindTemplate& find_template,
            const SearchInputs& inputs);

 private:
  // By the request's uid.
  std::map<std::string, base::Backoff> pauses_;
};

}  // namespace provider
