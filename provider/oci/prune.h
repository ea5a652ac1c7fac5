// Deletes empty pools that families made. Thread-safe.
#pragma once

#include <set>
#include <vector>

#include "provider/config/settings.h"
#include "provider/oci/backend.h"

namespace provider {

struct PruneRequest {
  // Not only retired ones.
  bool all = false;
  // Otherwise nothing is deleted.
  bool confirmed = false;
};

struct Pruned {
  PoolSummary pool;
  // Why it was not, or would not be, deleted.
  absl::Status status;
};

// Fails, and deletes nothing, if it has machines or may be about to. Unless `confirmed`, it only
// checks.
absl::Status DeleteIfEmpty(const PoolId& id, bool confirmed, const ocisdk::Client& client,
                           const ocisdk::CallOptions& options);

// A family made it, it is listed as empty, and the settings do not name it.
bool IsPrunable(const PoolSummary& pool, const Settings& settings);

// Looks at the compartment and the cluster of each of `ours`. `current` are the members' pools.
// Nothing that the settings name is ever among the results.
absl::StatusOr<std::vector<Pruned>> Prune(const PruneRequest& request, const Settings& settings,
                                          const std::vector<PoolSummary>& ours,
                                          const std::set<PoolId>& current,
                                          const ocisdk::Client& client, const base::Clock& clock);

}  // namespace provider
