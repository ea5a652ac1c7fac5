// Notices other people's changes cheaply: one listing per compartment and pool kind, after which
// only the pools that differ are read. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "provider/groups/managed_pool.h"

namespace provider {

using PoolMap = std::map<PoolId, std::shared_ptr<ManagedPool>>;

class PoolWatcher final : public Job {
 public:
  PoolWatcher(PoolKind kind, ocisdk::CompartmentId compartment, absl::Duration interval,
              std::function<PoolMap()> pools, const ManagedPool::Context& context);

  Due NextDue() const override;
  void RunTurn() override;

 private:
  const PoolKind kind_;
  const ocisdk::CompartmentId compartment_;
  const absl::Duration interval_;
  const std::function<PoolMap()> pools_;
  const ManagedPool::Context& context_;
  // The reconciler never asks when a job is due during that job's turn, so these need no lock.
  absl::Time due_;
  Backoff backoff_;
};

}  // namespace provider
