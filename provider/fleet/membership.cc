#include "provider/fleet/membership.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "provider/fleet/family_watcher.h"
#include "provider/fleet/pool_watcher.h"

namespace provider {
namespace {

// Longer than a loop of the autoscaler, which abandons the loop if a group vanishes within it.
constexpr absl::Duration kLastViewKeptFor = absl::Minutes(2);

}  // namespace

void Membership::SetConfig(std::shared_ptr<const Config> config) {
  const base::MutexLock lock(mutex_);
  config_ = std::move(config);
  families_.Configure(config_->settings);
  for (const base::Job* watcher : std::exchange(family_watchers_, {}))
    context_.queue.Remove(watcher);
  for (const FamilySpec& family : config_->settings.families) {
    const auto watcher = std::make_shared<FamilyWatcher>(
        config_, family, *context_.families, context_.clock,
        std::bind_front(&Membership::OnPlan, this, config_.get(), family.name));
    family_watchers_.push_back(watcher.get());
    context_.queue.Add(watcher);
  }
  Update();
}

void Membership::OnPlan(const Config* config, const std::string& family,
                        const absl::StatusOr<std::shared_ptr<const ResolvedFamily>>& plan) {
  const base::MutexLock lock(mutex_);
  if (config != config_.get()) return;
  families_.OnPlan(family, plan);
  Update();
}

void Membership::SetLearnt(std::shared_ptr<const LearntTemplates> learnt) {
  const base::MutexLock lock(mutex_);
  learnt_ = std::move(learnt);
  Update();
}

std::shared_ptr<const LearntTemplates> Membership::learnt() const {
  const base::MutexLock lock(mutex_);
  return learnt_;
}

std::shared_ptr<const Workers> Membership::workers() const {
  const base::MutexLock lock(workers_mutex_);
  return workers_;
}

bool Membership::IsDeleted(const PoolWorker& member, SyncState load) const {
  const auto current = workers();
  if (!current->contains(member.id()) || current->at(member.id()).get() != &member) return false;
  if (load != SyncState::kRefused) return member.summary().gone;
  // OCI answers alike for what is missing and for what is forbidden.
  const auto watched = watched_.find(member.place());
  return watched != watched_.end() && watched->second.outcome == absl::OkStatus() &&
         std::ranges::count(listings_.at(watched->first), member.pool(), &PoolSummary::id) == 0;
}

void Membership::OnPoll(const PoolWorker& worker, SyncState load) {
  const base::MutexLock lock(mutex_);
  if (worker.is_member() && IsDeleted(worker, load)) {
    families_.OnPoolDeleted(worker.id().str());
    return Update();
  }
  if (const ListScope place = worker.place(); !place.second.empty())
    Watch(place, config_->settings.list_interval);

  const auto unlisted = unlisted_.find(worker.pool());
  if (unlisted != unlisted_.end() && load != SyncState::kUnreachable) {
    std::vector<PoolSummary>& listing = listings_.at(unlisted->second);
    std::erase_if(listing, [&](const PoolSummary& pool) { return pool.id == worker.pool(); });
    if (load == SyncState::kLoaded && worker.place() == unlisted->second)
      listing.push_back(worker.summary());
    unlisted_.erase(unlisted);
    Update();
  }
  ReportFirstSync();
}

void Membership::OnListing(const ListScope& place,
                           const absl::StatusOr<std::vector<PoolSummary>>& listing) {
  const base::MutexLock lock(mutex_);
  if (!watched_.contains(place)) return;
  watched_.at(place).outcome = listing.status();
  std::map<PoolId, const PoolSummary*> listed;
  if (listing.ok()) {
    for (const PoolSummary& summary : *listing) listed[summary.id] = &summary;
    TakeListing(place, *listing);
  }
  Update();

  const bool outage = SyncStateOf(listing.status()) == SyncState::kUnreachable;
  for (const auto current = workers(); const auto& [id, worker] : *current) {
    if (worker->place() != place) continue;
    worker->group().Reschedule([&](PollSchedule& polls, absl::Time) { polls.SetOutage(outage); });
    // Without the permission to list, each pool is read instead. In an outage that would not help.
    if (!outage) worker->CompareWithListing(listed[worker->pool()]);
  }
  context_.queue.Wake();
}

void Membership::TakeListing(const ListScope& place, std::vector<PoolSummary> listing) {
  std::set<PoolId> listed;
  for (const PoolSummary& pool : listing) listed.insert(pool.id);
  std::erase_if(unlisted_, [&](const auto& entry) { return entry.second == place; });
  for (const auto current = workers(); const PoolSummary& pool : listings_[place]) {
    if (listed.contains(pool.id) || !current->contains(GroupIdOf(pool.id))) continue;
    listing.push_back(pool);
    unlisted_[pool.id] = place;
  }
  listings_[place] = std::move(listing);
}

void Membership::Watch(const ListScope& place, absl::Duration first_delay) {
  if (watched_.contains(place)) return;
  const auto watcher = std::make_shared<PoolWatcher>(
      place, first_delay, config_->settings.list_interval, context_.cloud, context_.clock,
      std::bind_front(&Membership::OnListing, this, place));
  watched_[place] = {watcher.get()};
  context_.queue.Add(watcher);
}

std::map<GroupId, Assignment> Membership::Assignments() {
  discovery_warnings_.clear();
  std::map<GroupId, Assignment> wanted;
  for (const auto& [pool, spec] : ChoosePools(config_->settings, listings_, discovery_warnings_))
    wanted[GroupIdOf(pool)].spec = spec;

  std::set<PoolId> busy;
  std::map<PoolId, int> targets;
  for (const DiscoverySpec& spec : config_->settings.discovery) families_.AddCluster(spec.cluster);
  for (const auto current = workers(); const auto& [id, worker] : *current) {
    if (worker->place().first != PoolKind::kNodePool) continue;
    families_.AddCluster(worker->summary().cluster);
    const auto view = context_.snapshot.Group(id);
    if (view && !view->pool.empty()) targets[view->pool] = view->target;
    if (view && view->family &&
        (view->target > 0 || std::ranges::any_of(*view->machines, IsLive, &MachineView::state)))
      busy.insert(worker->pool());
  }
  for (Assignment& assignment : families_.Assign(listings_, busy)) {
    // A pool may be retired before a listing shows its last growth.
    assignment.listed_size = std::max(assignment.listed_size, targets[assignment.spec.id]);
    // A retired pool that the user names keeps their limits. A member's must not be a second group.
    if (assignment.member && wanted.erase(GroupIdOf(assignment.spec.id)) > 0)
      discovery_warnings_.insert(assignment.spec.id.str() + " is the pool of " +
                                 assignment.group() + "; take it out of nodes");
    const GroupId id(assignment.group());
    wanted.emplace(id, std::move(assignment));
  }
  return wanted;
}

void Membership::Update() {
  UpdateWorkers(Assignments());

  std::set<ListScope> places = families_.places();
  for (const ListScope& place : places) Watch(place, absl::ZeroDuration());
  for (const auto current = workers(); const auto& [id, worker] : *current)
    places.insert(worker->place());
  for (const DiscoverySpec& spec : config_->settings.discovery)
    Watch(*places.emplace(spec.kind, spec.compartment).first, absl::ZeroDuration());
  for (const auto& [place, watched] : watched_) {
    if (!places.contains(place)) context_.queue.Remove(watched.job);
  }
  const auto unwatched = [&](const auto& entry) { return !places.contains(entry.first); };
  std::erase_if(watched_, unwatched);
  std::erase_if(listings_, unwatched);
  std::erase_if(unlisted_, [&](const auto& entry) { return !places.contains(entry.second); });

  std::set<std::string> warnings = Warnings();
  for (const std::string& warning : warnings)
    LOG_IF(WARNING, !logged_warnings_.contains(warning)) << warning;
  logged_warnings_ = std::move(warnings);
  ReportFirstSync();
  context_.queue.Wake();
}

void Membership::UpdateWorkers(const std::map<GroupId, Assignment>& wanted) {
  const absl::Time now = context_.clock.Now();
  const FleetInputs inputs{config_, learnt_};
  Workers before = *workers();
  const auto after = std::make_shared<Workers>();
  std::vector<std::shared_ptr<PoolWorker>> joining;
  for (const auto& [id, assignment] : wanted) {
    if (before.contains(id) && before.at(id)->Serves(assignment)) {
      PoolWorker& kept = *after->insert(before.extract(id)).position->second;
      kept.Reconfigure(assignment.spec, inputs);
      if (assignment.changed) kept.RequestPoll();
      continue;
    }
    joining.push_back((*after)[id] =
                          std::make_shared<PoolWorker>(assignment, inputs, context_,
                                                       std::bind_front(&Membership::OnPoll, this)));
  }
  for (const auto& [id, worker] : before) {
    context_.queue.Remove(worker.get());
    worker->group().Apply([](NodeGroup& group, absl::Time) { group.Leave(); });
    left_[id] = now;
  }
  // Only now, since one may have the id of one that has just left.
  for (const std::shared_ptr<PoolWorker>& worker : joining) {
    // A member's last view answers for it until the first new one, in the middle of a loop.
    if (left_.erase(worker->id()) > 0 && !worker->is_member())
      context_.snapshot.Remove(worker->id());
    context_.queue.Add(worker);
  }
  std::erase_if(left_, [&](const auto& entry) {
    const bool expired = now - entry.second > kLastViewKeptFor;
    if (expired) context_.snapshot.Remove(entry.first);
    return expired;
  });
  const base::MutexLock lock(workers_mutex_);
  workers_ = after;
}

std::set<std::string> Membership::Warnings() const {
  std::set<std::string> warnings = discovery_warnings_;
  warnings.merge(families_.Warnings());
  const Settings& settings = config_->settings;
  // Until every pool has been heard of, any rule may yet select one.
  for (const DiscoverySpec& spec : settings.discovery) {
    if (!listings_.contains({spec.kind, spec.compartment})) return warnings;
  }
  std::vector<PoolSummary> pools;
  for (const FamilyStatus& family : families_.Status()) {
    if (!family.outcome) return warnings;
    pools.push_back(family.base);
  }
  // The same, under the ids that the autoscaler knows.
  std::vector<PoolSummary> groups;
  for (const auto current = workers(); const auto& [id, worker] : *current) {
    if (worker->load() == SyncState::kUntried) return warnings;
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
  std::vector<FamilyStatus> families = families_.Status();
  for (FamilyStatus& family : families) {
    const auto watched = watched_.find({PoolKind::kNodePool, family.base.compartment});
    // It waits for a listing, which may have failed.
    if (!family.outcome && watched != watched_.end() && watched->second.outcome != absl::OkStatus())
      family.outcome = watched->second.outcome;
  }
  return families;
}

void Membership::ReportFirstSync() {
  if (first_sync_.done()) return;
  std::multiset<SyncState> loads;
  for (const auto current = workers(); const auto& [id, worker] : *current)
    loads.insert(worker->load());
  for (const DiscoverySpec& spec : config_->settings.discovery) {
    const std::optional<absl::Status>& outcome = watched_.at({spec.kind, spec.compartment}).outcome;
    const SyncState load = outcome ? SyncStateOf(*outcome) : SyncState::kUntried;
    if (load != SyncState::kLoaded) loads.insert(load);
  }
  for (const FamilyStatus& family : Families()) {
    const SyncState load = family.outcome ? SyncStateOf(*family.outcome) : SyncState::kUntried;
    if (load != SyncState::kLoaded) loads.insert(load);
  }
  first_sync_.Report(loads);
}

FleetStatus Membership::Status() const {
  const base::MutexLock lock(mutex_);
  const std::set<std::string> warnings = Warnings();
  FleetStatus status{.families = Families(), .warnings = {warnings.begin(), warnings.end()}};
  for (const auto current = workers(); const auto& [id, worker] : *current)
    status.pools.push_back(worker->Status());
  for (const auto& [place, watched] : watched_) status.listings[place] = watched.outcome;
  return status;
}

}  // namespace provider
