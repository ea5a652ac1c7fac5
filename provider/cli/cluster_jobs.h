// Starts the background work that needs Kubernetes. Call it once.
#pragma once

#include "provider/cli/session.h"
#include "provider/fleet/silence_watch.h"

namespace provider {

// The session must have access to Kubernetes.
void StartClusterJobs(Session& session, const std::shared_ptr<const SilenceWatch>& autoscaler,
                      const base::Environment& environment);

}  // namespace provider
