// Follows the YAML file by its content, since a mounted ConfigMap changes by a swap of symbolic
// links. A bad version is reported once, and the last good one stays. Thread-safe.
#pragma once

#include "base/mutex.h"
#include "provider/config/layers.h"
#include "provider/fleet/fleet.h"

namespace provider {

class ConfigReloader final : public base::Job {
 public:
  ConfigReloader(SettingsSources sources, std::shared_ptr<const Config> config, Fleet& fleet,
                 FamilyCloud& families, const base::Clock& clock);

  // Urgent, so that a pause does not queue behind polls that hang.
  Due NextDue() const override { return {.urgent = due_}; }
  void RunTurn() override;
  // Why the file was last refused. OK once a good version follows.
  absl::Status status() const;

 private:
  // The settings alone do not show how many domains a base has.
  absl::Status CountMembers(const Config& config) const;

  const SettingsSources sources_;
  // The last that was good.
  std::shared_ptr<const Config> config_;
  Fleet& fleet_;
  FamilyCloud& families_;
  const base::Clock& clock_;
  absl::Time due_ = absl::InfinitePast();
  // The file, or the error in reading it: at the last look, and when it was last acted on.
  std::string seen_;
  std::optional<std::string> handled_;

  mutable base::Mutex status_mutex_;
  absl::Status status_ ABSL_GUARDED_BY(status_mutex_);
};

}  // namespace provider
