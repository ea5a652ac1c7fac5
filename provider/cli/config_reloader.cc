#include "provider/cli/config_reloader.h"

#include <glog/logging.h>

#include "provider/oci/outcome_of.h"

namespace provider {
namespace {

// Whatever its base is. No region has more than three domains.
size_t MostMembersOf(const FamilySpec& family) {
  const auto count = [](const auto& choices, size_t otherwise) {
    return choices.empty() ? otherwise : choices.size();
  };
  if (family.requirements) return kMostStandingMembers;
  return count(family.shapes, 1) * count(family.sizes, 1) * count(family.domains, 3) *
         count(family.preemptible, 1);
}

// With those of the settings that may change while the provider runs.
std::shared_ptr<const Config> WithLiveSettings(Config config, const Settings& loaded) {
  Settings& settings = config.settings;
  settings.pools = loaded.pools;
  settings.discovery = loaded.discovery;
  settings.families = loaded.families;
  settings.max_family_members = loaded.max_family_members;
  settings.limits = loaded.limits;
  settings.rules = loaded.rules;
  settings.paused = loaded.paused;
  settings.check_capacity = loaded.check_capacity;
  settings.priority_patterns = loaded.priority_patterns;
  return std::make_shared<const Config>(std::move(config));
}

}  // namespace

ConfigReloader::ConfigReloader(SettingsSources sources, std::shared_ptr<const Config> config,
                               Fleet& fleet, FamilyCloud& families, const base::Clock& clock)
    : sources_(std::move(sources)),
      config_(std::move(config)),
      fleet_(fleet),
      families_(families),
      clock_(clock) {}

absl::Status ConfigReloader::status() const {
  const base::MutexLock lock(status_mutex_);
  return status_;
}

absl::Status ConfigReloader::CountMembers(const Config& config) const {
  const Settings& settings = config.settings;
  size_t most = 0;
  for (const FamilySpec& family : settings.families) most += MostMembersOf(family);
  // OCI is asked only if it must be, since a pause must not wait for it.
  if (CheckMemberCount(most, settings.max_family_members).ok() ||
      (settings.families == config_->settings.families &&
       settings.max_family_members >= config_->settings.max_family_members))
    return absl::OkStatus();
  size_t members = 0;
  for (const FamilySpec& family : settings.families) {
    const auto resolved = families_.Resolve(family, config, nullptr);
    if (!resolved.ok() && OutcomeOf(resolved.status()).transient())
      return absl::UnavailableError(
          absl::StrCat("the members of the family ", family.name,
                       " cannot be counted yet: ", resolved.status().message()));
    members += resolved.ok() ? (*resolved)->members.size() : 0;
  }
  return CheckMemberCount(members, settings.max_family_members);
}

void ConfigReloader::RunTurn() {
  due_ = clock_.Now() + absl::Seconds(1);
  const absl::StatusOr<std::string> text = base::ReadTextFile(sources_.yaml_file);
  const std::string content = text.value_or(text.status().ToString());
  // Two equal looks in a row, since half a file may be valid and lack a pause.
  if (content != std::exchange(seen_, content) || content == handled_) return;
  // The first time too: the file may have changed while the provider started.
  const bool first = !std::exchange(handled_, content);

  SettingsSources sources = sources_;
  sources.yaml_text = content;
  const absl::StatusOr<Settings> loaded = text.ok() ? LoadSettings(sources) : text.status();
  const std::shared_ptr<const Config> config =
      loaded.ok() ? WithLiveSettings(*config_, *loaded) : nullptr;
  const absl::Status verdict = config ? CountMembers(*config) : loaded.status();
  {
    const base::MutexLock lock(status_mutex_);
    LOG_IF(ERROR, !verdict.ok() && !(absl::IsUnavailable(verdict) && absl::IsUnavailable(status_)))
        << "keeping the previous settings: " << verdict.message();
    status_ = verdict;
  }
  if (absl::IsUnavailable(verdict)) {
    handled_ = "";
    due_ = clock_.Now() + absl::Seconds(5);
  }
  if (!verdict.ok()) return;
  LOG_IF(INFO, !first) << "reloaded the pools and their settings from " << sources_.yaml_file
                       << "; any other change needs a restart";
  fleet_.SetConfig(config_ = config);
}

}  // namespace provider
