#include "provider/fleet/membership.h"

#include <glog/logging.h>

#include "provider/fleet/lanes.h"

namespace provider {
namespace {

// Longer than a loop of the autoscaler, which abandons the loop if a group vanishes within it.
constexpr absl::Duration kLastViewKeptFor = absl::Minutes(2);
// One pool leads to all of its compartment, and Nodes may name any number.
constexpr size_t kMostSought = 100;

}  // namespace

Membership::Membership(const PoolWorker::Context& context, FirstSync& first_sync,
                       OfferingBook& book, std::shared_ptr<const LearntTemplates> learnt)
    : context_(context),
      first_sync_(first_sync),
      book_(book),
      listings_(
          context.queue, context.clock,
          [this](const auto& scope, const auto& last) {
            return base::Shared(List(scope, last.failing()));
          },
          std::bind_front(&Membership::OnListing, this)),
      bases_(context.families, context.queue, context.clock,
             {.circumstances = std::bind_front(&Membership::CircumstancesOf, this),
              .on_base = std::bind_front(&Membership::OnBase, this),
              .on_resolution = std::bind_front(&Membership::OnResolution, this)}),
      sought_(
          context.queue, context.clock,
          [this](const auto& claim, const auto& last) -> decltype(sought_)::Result {
            if (last.value) return last.value;
            return base::Shared(Verify(claim));
          },
          [this](const auto&, const auto& read) { OnSought(read); }),
      learnt_(std::move(learnt)) {}

void Membership::SetConfig(std::shared_ptr<const Config> config) {
  const base::MutexLock lock(mutex_);
  config_ = std::move(config);
  const std::vector<FamilySpec>& families = config_->settings.families;
  std::erase_if(facts_.families, [&](const auto& family) {
    return std::ranges::count(families, family.first, &FamilySpec::name) == 0;
  });
  for (const FamilySpec& family : families) facts_.families.try_emplace(family.name);
  bases_.SetFamilies(config_->settings);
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

void Membership::SetShortList(std::set<GroupId> members) {
  const base::MutexLock lock(mutex_);
  if (members == facts_.short_list) return;
  facts_.short_list = std::move(members);
  Update();
}

LadderFacts Membership::Ladders() const {
  const base::MutexLock lock(mutex_);
  LadderFacts ladders{{config_, learnt_}, {}, desired_.empty_pools};
  for (const auto& [name, family] : facts_.families) {
    if (family.resolved && family.resolved->maker) ladders.families.push_back(family.resolved);
  }
  return ladders;
}

std::shared_ptr<const Workers> Membership::workers() const {
  const base::MutexLock lock(workers_mutex_);
  return workers_;
}

absl::StatusOr<Membership::Listing> Membership::List(const ListScope& scope,
                                                     bool was_failing) const {
  auto listing =
      context_.cloud.List(scope.first, scope.second, {context_.clock.Now() + kLongestRead});
  LOG_IF(WARNING, !listing.ok() && !was_failing && !absl::IsCancelled(listing.status()))
      << "new pools and other people's changes will be noticed late: "
      << listing.status().message();
  return listing;
}

BaseReader::Circumstances Membership::CircumstancesOf(const std::string& family) const {
  BaseReader::Circumstances now{.owes_writes = OwesWrites(family)};
  const base::MutexLock lock(mutex_);
  now.config = config_;
  for (const FamilyStatus& one : desired_.families)
    now.to_compare |= one.name == family && one.to_compare;
  for (const FamilySpec& spec : config_->settings.families) {
    if (spec.name == family) now.listed = facts_.listed.Find(spec.base);
  }
  return now;
}

bool Membership::OwesWrites(const std::string& family) const {
  return std::ranges::any_of(*workers(), [&](const auto& entry) {
    const std::shared_ptr<const GroupView> view = context_.snapshot.Group(entry.first);
    return view && view->family == family && entry.second->group().OwesWrites();
  });
}

void Membership::OnBase(const std::string& family, const PoolSummary& base) {
  const base::MutexLock lock(mutex_);
  if (!facts_.families.contains(family)) return;
  facts_.families.at(family).compartment = base.compartment;
  facts_.clusters.insert(base.cluster);
}

void Membership::OnResolution(const std::string& family,
                              std::shared_ptr<const ResolvedFamily> resolved,
                              const std::optional<absl::Status>& outcome) {
  const base::MutexLock lock(mutex_);
  const auto known = facts_.families.find(family);
  if (known == facts_.families.end() ||
      (known->second.resolved == resolved && known->second.outcome == outcome))
    return;
  known->second.resolved = std::move(resolved);
  known->second.outcome = outcome;
  Update();
}

void Membership::Seek(const PoolId& pool, absl::string_view provider_id) {
  if (KindOf(pool) == PoolKind::kNodePool && sought_.size() < kMostSought)
    sought_.Add({pool, std::string(provider_id)}, {kOkeLane, absl::Seconds(30), absl::Hours(1)});
}

absl::StatusOr<PoolSummary> Membership::Verify(const Claim& claim) const {
  if (const base::MutexLock lock(mutex_); found_.contains(claim.first)) return PoolSummary();
  ASSIGN_OR_RETURN(const PoolReading reading,
                   context_.cloud.Open(claim.first)
                       ->Read(ReadFor::kRemoval, {context_.clock.Now() + kLongestRead}));
  const bool has_it = std::ranges::any_of(
      reading.observation.machines.value_or(std::vector<Machine>()), [&](const Machine& machine) {
        return IsLive(machine.state) && claim.second.ends_with(machine.id.str());
      });
  return has_it ? reading.summary : PoolSummary();
}

void Membership::OnSought(const base::Polled<PoolSummary>& read) {
  const base::MutexLock lock(mutex_);
  if (!read.value || !IsOfAFamily(*read.value) || !found_.insert(read.value->id).second) return;
  const PoolSummary& pool = *read.value;
  UpdateFacts();
  // Where the settings lead to a cluster, no Node's word counts against them.
  if (!facts_.clusters.contains(pool.cluster) &&
      !std::ranges::all_of(facts_.clusters, &ocisdk::ClusterId::empty))
    return;
  facts_.clusters.insert(pool.cluster);
  facts_.listed.Expect(pool, context_.clock.Now());
  Update();
}

bool Membership::HasNewPool(const PoolWorker& worker) const {
  const auto desired = desired_.groups.find(worker.id());
  return worker.member() && !worker.pool().empty() && desired != desired_.groups.end() &&
         desired->second.spec.id.empty();
}

bool Membership::IsDeleted(const PoolWorker& member, SyncState sync) const {
  const auto current = workers();
  if (!current->contains(member.id()) || current->at(member.id()).get() != &member) return false;
  if (sync != SyncState::kRefused) return member.summary().gone;
  ListScope scope = member.scope();
  // Only a read says where a pool is, and this one may never have been read.
  if (scope.second.empty()) scope.second = member.member()->summary.compartment;
  // OCI answers alike for what is missing and for what is forbidden.
  return facts_.listed.IsMissing(scope, member.pool());
}

void Membership::OnPoll(const PoolWorker& worker, SyncState sync) {
  const base::MutexLock lock(mutex_);
  if (HasNewPool(worker)) Update();
  if (worker.member() && worker.summary().broken) {
    facts_.listed.OnBroken(worker.pool());
    return Update();
  }
  const bool dropped =
      sync == SyncState::kRefused &&
      facts_.listed.OnRefusal(worker.pool(), context_.clock.Now(), config_->settings.read_lag);
  if (worker.member() && IsDeleted(worker, sync)) {
    facts_.deleted.insert(worker.pool());
    return Update();
  }
  if (const ListScope scope = worker.scope(); !scope.second.empty()) {
    // A family whose base cannot be read finds its pools only in other pools' listings.
    const bool sought = scope.first == PoolKind::kNodePool && !facts_.families.empty();
    Watch(scope, sought ? absl::ZeroDuration() : config_->settings.list_interval);
  }

  if (dropped || (sync == SyncState::kLoaded && TakeRead(worker))) Update();
  ReportUnread();
  ReportFirstSync();
}

bool Membership::TakeRead(const PoolWorker& worker) {
  // A member keeps its pool whatever the listings say, and the limits must count it.
  if (worker.member() && !worker.pool().empty() &&
      facts_.listed.IsMissing(worker.scope(), worker.pool()))
    facts_.listed.CarryOver(worker.scope(), worker.pool());
  return facts_.listed.OnRead(worker.scope(), worker.summary());
}

void Membership::OnListing(const ListScope& scope, const base::Polled<Listing>& listing) {
  const base::MutexLock lock(mutex_);
  if (!facts_.listed.outcomes().contains(scope)) return;
  std::map<PoolId, const PoolSummary*> listed;
  if (listing.failing()) {
    facts_.listed.OnFailure(scope, *listing.outcome);
  } else {
    for (const PoolSummary& summary : *listing.value) listed[summary.id] = &summary;
    context_.nodes.NoteListing(*listing.value);
    TakeListing(scope, listing);
  }
  Update();

  const bool outage = SyncStateOf(listing.outcome) == SyncState::kUnreachable;
  for (const auto current = workers(); const auto& [id, worker] : *current) {
    if (worker->scope() != scope) continue;
    worker->group().Reschedule([&](PollSchedule& polls, absl::Time) { polls.SetOutage(outage); });
    // Without the permission to list, each pool is read instead. In an outage that would not help.
    if (!outage) worker->CompareWithListing(listed[worker->pool()]);
  }
  context_.queue.Wake();
}

void Membership::TakeListing(const ListScope& scope, const base::Polled<Listing>& listing) {
  const auto bases_as_listed = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    std::vector<std::optional<PoolSummary>> bases;
    for (const FamilySpec& family : config_->settings.families)
      bases.push_back(facts_.listed.Find(family.base));
    return bases;
  };
  std::set<PoolId> ours;
  for (const auto current = workers(); const auto& [id, worker] : *current)
    ours.insert(worker->pool());
  const auto before = bases_as_listed();
  facts_.listed.OnListing(scope, *listing.value, ours, listing.asked - config_->settings.read_lag);
  if (bases_as_listed() != before) bases_.OnListingChanged();
}

void Membership::Watch(const ListScope& scope, absl::Duration first_delay) {
  facts_.listed.Watch(scope);
  listings_.Add(
      scope, {LaneOf(scope.first), config_->settings.list_interval, absl::Minutes(1), first_delay});
}

void Membership::UpdateFacts() {
  for (const DiscoverySpec& spec : config_->settings.discovery)
    facts_.clusters.insert(spec.cluster);
  facts_.groups.clear();
  for (const auto current = workers(); const auto& [id, worker] : *current) {
    if (worker->kind() != PoolKind::kNodePool) continue;
    FleetFacts::Group& group = facts_.groups[id] = {worker->member(), worker->pool()};
    group.broken = group.member && worker->summary().broken;
    if (group.member && !group.pool.empty() && HasNewPool(*worker)) {
      PoolSummary pool = group.member->summary;
      pool.id = group.pool;
      facts_.listed.Expect(pool, context_.clock.Now());
    }
    const auto view = context_.snapshot.Group(id);
    // A new pool may be growing before a poll has shown it.
    if (!view || (view->pool != group.pool && !view->pool.empty())) {
      // Or a pool that has just changed hands would be dropped before its first read.
      if (desired_.groups.contains(id)) group.target = desired_.groups.at(id).listed_size;
      continue;
    }
    facts_.clusters.insert(view->cluster);
    group.target = std::max(view->target, view->size_in_oci);
    group.has_machines = std::ranges::any_of(*view->machines, IsLive, &MachineView::state);
  }
}

void Membership::Update() {
  UpdateFacts();
  desired_ = DesiredGroups(config_->settings, facts_);
  facts_.deleted = desired_.deleted;
  UpdateWorkers();

  std::set<ListScope> scopes = desired_.scopes;
  for (const ListScope& scope : scopes) Watch(scope, absl::ZeroDuration());
  for (const auto current = workers(); const auto& [id, worker] : *current)
    scopes.insert(worker->scope());
  listings_.RemoveUnless([&](const ListScope& scope) { return scopes.contains(scope); });
  facts_.listed.ForgetAllBut(scopes);

  std::set<std::string> warnings = Warnings();
  for (const std::string& warning : warnings)
    LOG_IF(WARNING, !logged_warnings_.contains(warning)) << warning;
  logged_warnings_ = std::move(warnings);
  ReportUnread();
  ReportFirstSync();
  context_.queue.Wake();
}

void Membership::UpdateWorkers() {
  // First, so that a pool which changes hands counts twice for a moment, and never not at all.
  std::map<std::string, Snapshot::Family> families;
  for (const FamilyStatus& family : desired_.families) {
    families[family.name].max = family.max;
    families[family.name].architecture = family.architecture;
    families[family.name].has_base =
        SyncStateOf(facts_.families.at(family.name).outcome) != SyncState::kRefused;
  }
  for (const FamilySpec& family : config_->settings.families)
    families[family.name].multi_arch = family.multi_arch;
  for (const auto& [id, group] : desired_.groups) {
    if (!group.family.empty()) families[group.family].groups[id] = group.listed_size;
  }
  context_.snapshot.SetFamilies(std::move(families));

  const absl::Time now = context_.clock.Now();
  const FleetInputs inputs{config_, learnt_};
  Workers before = *workers();
  const auto after = std::make_shared<Workers>();
  std::vector<std::shared_ptr<PoolWorker>> joining;
  for (const auto& [id, group] : desired_.groups) {
    if (before.contains(id) && before.at(id)->Serves(group)) {
      after->insert(before.extract(id)).position->second->Reconfigure(group, inputs);
    } else {
      joining.push_back(
          (*after)[id] = std::make_shared<PoolWorker>(id, group, inputs, context_,
                                                      std::bind_front(&Membership::OnPoll, this)));
    }
  }
  for (const std::shared_ptr<PoolWorker>& worker : joining) {
    // A member's last view answers for it until the first new one, in the middle of a loop.
    if (left_.erase(worker->id()) > 0 && !worker->member()) context_.snapshot.Remove(worker->id());
  }
  for (const auto& [id, worker] : before) {
    context_.queue.Remove(worker.get());
    worker->Leave(joining);
    if (!after->contains(id)) left_[id] = now;
  }
  // Only now, since one may have the id or the pool of one that has just left.
  for (const std::shared_ptr<PoolWorker>& worker : joining)
    context_.queue.Add(worker, LaneOf(worker->kind()));
  std::erase_if(left_, [&](const auto& entry) {
    const bool expired = now - entry.second > kLastViewKeptFor;
    if (expired) context_.snapshot.Remove(entry.first);
    return expired;
  });
  const base::MutexLock lock(workers_mutex_);
  workers_ = after;
}

}  // namespace provider
