#include "provider/fleet/profile_cache.h"

#include <algorithm>
#include <utility>

#include "provider/oci/outcome_of.h"

namespace provider {

std::optional<Learnt> ProfileCache::FindLearnt() const {
  return description_.ok() ? LearntFor(summary_, *description_, *inputs_.learnt) : std::nullopt;
}

std::vector<Event> ProfileCache::SetInputs(const FleetInputs& inputs) {
  std::vector<Event> events;
  const FleetInputs last = std::exchange(inputs_, inputs);
  if (profile_ &&
      (inputs.config != last.config || (inputs.learnt != last.learnt && FindLearnt() != learnt_)))
    Build(events);
  return events;
}

std::vector<Event> ProfileCache::SetPool(
    const PoolSummary& summary, const std::optional<absl::StatusOr<PoolDescription>>& description) {
  std::vector<Event> events;
  if (summary.gone && !summary_.gone) events.emplace_back(event::PoolDeleted{});
  if (profile_ && summary_.id.empty() && !summary.id.empty())
    events.emplace_back(event::PoolCreated{{}, summary.id});
  // The size and the state are in the summary too, and no part of a profile.
  bool changed = !profile_ || summary.name != summary_.name || summary.tags != summary_.tags ||
                 summary.compartment != summary_.compartment || summary.id != summary_.id;
  summary_ = summary;
  // Through an outage the last template is better than none. After a definite error it is wrong.
  if (description && *description != description_ &&
      !(description_.ok() && OutcomeOf(description->status()).transient())) {
    description_ = *description;
    changed = true;
  }
  if (changed) Build(events);
  return events;
}

void ProfileCache::Build(std::vector<Event>& events) {
  const std::shared_ptr<const PoolProfile> last =
      profile_ ? profile_ : std::make_shared<PoolProfile>();
  learnt_ = FindLearnt();
  profile_ = std::make_shared<PoolProfile>(
      BuildProfile(summary_, description_, *inputs_.config, learnt_, read_boot_));
  for (const auto& [list, severity] : {std::pair(&PoolProfile::errors, base::Severity::kError),
                                       {&PoolProfile::warnings, base::Severity::kWarning}}) {
    for (const std::string& text : (*profile_).*list) {
      if (std::ranges::count((*last).*list, text) == 0)
        events.emplace_back(event::ProfileProblem{severity, text});
    }
  }
  if (profile_->paused != last->paused)
    events.emplace_back(event::PauseChanged{{}, profile_->paused});
}

}  // namespace provider
