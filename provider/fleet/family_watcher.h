// Reads one family's base once per listing interval, and plans the members anew when it has
// changed. A listing would not do, since it shows no user data. Thread-safe.
#pragma once

#include <functional>
#include <memory>

#include "base/work_queue.h"
#include "provider/oci/family_cloud.h"

namespace provider {

class FamilyWatcher final : public base::Job {
 public:
  // Is told only of changes.
  using Report = std::function<void(const absl::StatusOr<std::shared_ptr<const ResolvedFamily>>&)>;

  // `family` is one of the policy's.
  FamilyWatcher(std::shared_ptr<const Config> config, const FamilySpec& family, FamilyCloud& cloud,
                const base::Clock& clock, Report report)
      : config_(std::move(config)),
        family_(family),
        cloud_(cloud),
        clock_(clock),
        report_(std::move(report)) {}

  Due NextDue() const override { return {.routine = due_}; }
  void RunTurn() override;

 private:
  const std::shared_ptr<const Config> config_;
  const FamilySpec& family_;
  FamilyCloud& cloud_;
  const base::Clock& clock_;
  const Report report_;

  absl::Time due_ = absl::InfinitePast();
  // Null after a failure.
  std::shared_ptr<const ResolvedFamily> plan_;
  // Shapes and images change too.
  absl::Time plan_expires_;
  bool failing_ = false;
};

}  // namespace provider
