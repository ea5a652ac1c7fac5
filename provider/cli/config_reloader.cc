#include "provider/cli/config_reloader.h"

#include <glog/logging.h>

namespace provider {

ConfigReloader::ConfigReloader(SettingsSources sources, std::shared_ptr<const Config> config,
                               Fleet& fleet, const base::Clock& clock)
    : sources_(std::move(sources)),
      first_config_(std::move(config)),
      fleet_(fleet),
      clock_(clock) {}

absl::Status ConfigReloader::status() const {
  const base::MutexLock lock(status_mutex_);
  return status_;
}

void ConfigReloader::RunTurn() {
  due_ = clock_.Now() + absl::Seconds(1);
  const absl::StatusOr<std::string> text = base::ReadTextFile(sources_.yaml_file);
  const std::string content = text.value_or(text.status().ToString());
  // Two equal looks in a row, since half a file may be valid and lack a pause.
  if (content != std::exchange(seen_, content) || content == handled_) return;
  // The first time too: the file may have changed while the provider started.
  const bool first = !std::exchange(handled_, content);

  const absl::StatusOr<Settings> loaded = LoadSettings(sources_);
  {
    const base::MutexLock lock(status_mutex_);
    status_ = loaded.status();
  }
  if (!loaded.ok()) {
    LOG(ERROR) << "keeping the previous settings: " << loaded.status().message();
    return;
  }
  auto config = std::make_shared<Config>(*first_config_);
  Settings& settings = config->settings;
  settings.pools = loaded->pools;
  settings.discovery = loaded->discovery;
  settings.families = loaded->families;
  settings.max_family_members = loaded->max_family_members;
  settings.rules = loaded->rules;
  settings.paused = loaded->paused;
  settings.check_capacity = loaded->check_capacity;
  settings.priority_patterns = loaded->priority_patterns;
  LOG_IF(INFO, !first) << "reloaded the pools and their settings from " << sources_.yaml_file
                       << "; any other change needs a restart";
  fleet_.SetConfig(std::move(config));
}

}  // namespace provider
