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
                 const base::Clock& clock);

  // Urgent, so that a pause does not queue behind polls that hang.
  Due NextDue() const override { return {.urgent = due_}; }
  void RunTurn() override;
  // Why the file was last refused. OK once a good version follows.
  absl::Status status() const;

 private:
  const SettingsSources sources_;
  const std::shared_ptr<const Config> first_config_;
  Fleet& fleet_;
  const base::Clock& clock_;
  absl::Time due_ = absl::InfinitePast();
  // The file, or the error in reading it: at the last look, and when it was last acted on.
  std::string seen_;
  std::optional<std::string> handled_;

  mutable base::Mutex status_mutex_;
  absl::Status status_ ABSL_GUARDED_BY(status_mutex_);
};

}  // namespace provider
