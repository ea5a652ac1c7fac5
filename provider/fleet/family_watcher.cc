#include "provider/fleet/family_watcher.h"

#include <glog/logging.h>

namespace provider {

void FamilyWatcher::RunTurn() {
  const absl::Time start = clock_.Now();
  due_ = start + config_->settings.list_interval;
  const auto plan = cloud_.Plan(family_, *config_, start < plan_expires_ ? plan_ : nullptr);
  if (plan.ok() && *plan == plan_) return;
  LOG_IF(WARNING, !plan.ok() && !failing_ && !absl::IsCancelled(plan.status()))
      << "the family " << family_.name << " cannot grow: " << plan.status().message();
  failing_ = !plan.ok();
  plan_ = plan.value_or(nullptr);
  plan_expires_ = start + config_->settings.refresh_interval;
  report_(plan);
}

}  // namespace provider
