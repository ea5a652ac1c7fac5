// What the membership tells others: its status and warnings, and which pools have yet to be read.
#include <algorithm>

#include "provider/fleet/membership.h"

namespace provider {

std::set<std::string> Membership::Warnings() const {
  std::set<std::string> warnings = desired_.warnings;
  const Settings& settings = config_->settings;
  // Until every pool has been heard of, any rule may yet select one.
  for (const DiscoverySpec& spec : settings.discovery) {
    if (!facts_.listed.listings().contains({spec.kind, spec.compartment})) return warnings;
  }
  std::vector<PoolSummary> pools;
  for (const FamilyStatus& family : desired_.families) {
    if (!family.outcome) return warnings;
    pools.push_back(family.base);
  }
  // The same, under the ids that the autoscaler knows.
  std::vector<PoolSummary> groups;
  for (const auto current = workers(); const auto& [id, worker] : *current) {
    if (worker->sync() == SyncState::kUntried) return warnings;
    pools.emplace_back(worker->summary()).id = worker->pool();
    groups.push_back({.id = PoolId(id.str()), .name = pools.back().name});
  }
  for (const auto& unused :
       {UnusedRules(settings.rules, pools), UnusedPriorities(settings.priority_patterns, groups),
        UnknownAlternatives(settings.move_back, groups)})
    warnings.insert(unused.begin(), unused.end());
  return warnings;
}

std::vector<FamilyStatus> Membership::Families() const {
  std::vector<FamilyStatus> families = desired_.families;
  const ListedPools::Outcomes& outcomes = facts_.listed.outcomes();
  const bool listing = std::ranges::any_of(outcomes, [](const auto& entry) {
    return entry.first.first == PoolKind::kNodePool && !entry.second;
  });
  for (FamilyStatus& family : families) {
    const auto listed = outcomes.find({PoolKind::kNodePool, family.base.compartment});
    // It waits for a listing, which may have failed.
    if (!family.outcome && listed != outcomes.end()) family.outcome = listed->second;
    // Its base has never been read, so its pools may be in any.
    if (listing && family.base.compartment.empty()) family.outcome.reset();
  }
  return families;
}

void Membership::ReportUnread() {
  const Settings& settings = config_->settings;
  const auto is_limited = [](const FamilySpec& family) { return family.limits != kUnboundedUsage; };
  if (settings.limits == kUnboundedUsage && std::ranges::none_of(settings.families, is_limited))
    return;
  std::map<std::string, std::string> unread;
  for (const auto current = workers(); const auto& [id, worker] : *current) {
    const DesiredGroup& group = desired_.groups.at(id);
    const std::shared_ptr<const GroupView> view = context_.snapshot.Group(id);
    // One that OCI refuses may never be read, and must not stop the others for good.
    if ((!view || view->gone) && worker->sync() != SyncState::kRefused &&
        worker->sync() != SyncState::kLoaded && (group.family.empty() || group.listed_size > 0))
      unread.emplace(group.family, id.str());
  }
  book_.SetUnread(std::move(unread));
}

void Membership::ReportFirstSync() {
  if (first_sync_.pools_read()) return;
  std::multiset<SyncState> states;
  for (const auto current = workers(); const auto& [id, worker] : *current)
    states.insert(worker->sync());
  const auto add = [&](const std::optional<absl::Status>& outcome) {
    if (outcome != absl::OkStatus()) states.insert(SyncStateOf(outcome));
  };
  for (const DiscoverySpec& spec : config_->settings.discovery)
    add(facts_.listed.outcomes().at({spec.kind, spec.compartment}));
  for (const FamilyStatus& family : Families()) add(family.outcome);
  first_sync_.Report(states);
}

FleetStatus Membership::Status() const {
  const base::MutexLock lock(mutex_);
  const std::set<std::string> warnings = Warnings();
  FleetStatus status{.families = Families(),
                     .listings = facts_.listed.outcomes(),
                     .warnings = {warnings.begin(), warnings.end()}};
  for (const auto current = workers(); const auto& [id, worker] : *current)
    status.pools.push_back(worker->Status());
  return status;
}

}  // namespace provider
