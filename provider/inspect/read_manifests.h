// Reads Kubernetes objects, from a file or from the API server, for what decides where a pod can
// run. Pure function.
#pragma once

#include "absl/status/status.h"
#include "provider/scheduling/manifests.h"

namespace provider {

// Takes in the objects of a YAML or JSON text, and passes over kinds that do not matter. `kind` is
// for those that name none, as the items of the API server's lists do not. An object that is there
// already stays as it is, except a claim, which may have been bound since.
absl::Status ReadManifests(Manifests& manifests, const std::string& text, const std::string& source,
                           const std::string& kind = "");

}  // namespace provider
