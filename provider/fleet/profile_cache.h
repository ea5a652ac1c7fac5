// A pool's profile, with what it was built from. It is built again only when one of those changes.
// Not thread-safe.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "provider/model/event.h"
#include "provider/templates/profile.h"

namespace provider {

// What all pools' profiles are built from. Neither is null.
struct FleetInputs {
  std::shared_ptr<const Config> config;
  std::shared_ptr<const LearntTemplates> learnt;
};

class ProfileCache {
 public:
  explicit ProfileCache(FleetInputs inputs, BootReader read_boot = ReadBootFacts)
      : inputs_(std::move(inputs)), read_boot_(std::move(read_boot)) {}

  // Each returns what the change amounts to for users.
  std::vector<Event> SetInputs(const FleetInputs& inputs);
  // A pool that has been deleted has no description.
  std::vector<Event> SetPool(const PoolSummary& summary,
                             const std::optional<absl::StatusOr<PoolDescription>>& description);

  // Null until the first SetPool.
  const std::shared_ptr<const PoolProfile>& profile() const { return profile_; }
  const Config& config() const { return *inputs_.config; }
  const PoolSummary& summary() const { return summary_; }
  const absl::StatusOr<PoolDescription>& description() const { return description_; }

 private:
  std::optional<Learnt> FindLearnt() const;
  void Build(std::vector<Event>& events);

  FleetInputs inputs_;
  const BootReader read_boot_;
  PoolSummary summary_;
  absl::StatusOr<PoolDescription> description_ =
      absl::UnavailableError("the pool has not been described");
  std::optional<Learnt> learnt_;
  std::shared_ptr<const PoolProfile> profile_;
};

}  // namespace provider
