// Lists one compartment's pools of one kind, over and over. That one cheap call finds new pools
// and shows which others someone has changed. Thread-safe.
#pragma once

#include <functional>
#include <vector>

#include "base/backoff.h"
#include "base/work_queue.h"
#include "provider/config/discovery.h"
#include "provider/oci/backend.h"

namespace provider {

class PoolWatcher final : public base::Job {
 public:
  using Report = std::function<void(const absl::StatusOr<std::vector<PoolSummary>>&)>;

  PoolWatcher(ListScope place, absl::Duration first_delay, absl::Duration interval, Cloud& cloud,
              const base::Clock& clock, Report report);

  Due NextDue() const override;
  void RunTurn() override;

 private:
  const ListScope place_;
  const absl::Duration interval_;
  Cloud& cloud_;
  const base::Clock& clock_;
  const Report report_;
  absl::Time due_;
  base::Backoff backoff_;
};

}  // namespace provider
