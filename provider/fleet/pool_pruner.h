// Deletes the pools of families with requirements that have long been empty, so that they do not
// pile up. Not thread-safe.
#pragma once

#include <map>

#include "ocisdk/client.h"
#include "provider/fleet/fleet.h"

namespace provider {

class PoolPruner {
 public:
  // The references must outlive it.
  PoolPruner(const ocisdk::Client& client, Fleet& fleet, const base::Clock& clock)
      : client_(client), fleet_(fleet), clock_(clock) {}

  // Deletes at most one, and only if this replica `leads`.
  void Step(bool leads);

 private:
  const ocisdk::Client& client_;
  Fleet& fleet_;
  const base::Clock& clock_;
  // Or since the last attempt to delete it.
  std::map<PoolId, absl::Time> empty_since_;
};

}  // namespace provider
