#include "provider/groups/fleet.h"

#include <glog/logging.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace provider {

namespace {

// Longer than a loop of the autoscaler, which abandons the loop if a group vanishes within it.
constexpr absl::Duration kRetiredGroupKeptFor = absl::Minutes(2);

}  // namespace

Fleet::Fleet(std::shared_ptr<const Policy> policy, Cloud& cloud, const ocisdk::Clock& clock)
    : context_{cloud, clock, snapshot_, reconciler_, std::bind_front(&Fleet::OnPoll, this)},
      reconciler_(clock) {
  SetPolicy(std::move(policy));
  reconciler_.Start();
}

void Fleet::SetPolicy(std::shared_ptr<const Policy> policy) {
  const std::lock_guard lock(membership_mutex_);
  policy_ = std::move(policy);
  UpdateMembership();
}

void Fleet::OnPoll(const ManagedPool& pool) {
  const std::lock_guard lock(membership_mutex_);
  if (const Place place = pool.place(); !place.second.empty())
    Watch(place, policy_->settings.list_interval);
  CheckFirstSync();
}

void Fleet::OnListing(const Place& place, const absl::StatusOr<std::vector<PoolSummary>>& listing) {
  const std::lock_guard lock(membership_mutex_);
  const bool outage = LoadOf(listing.status()) == Load::kUnreachable;
  if (const auto watched = watched_.find(place); watched != watched_.end())
    watched->second.outcome = listing.status();
  if (listing.ok()) listings_[place] = *listing;
  UpdateMembership();
  std::map<PoolId, const PoolSummary*> listed;
  if (listing.ok()) {
    for (const PoolSummary& summary : *listing) listed[summary.id] = &summary;
  }
  for (const auto& [id, pool] : Pools()) {
    if (pool->place() != place) continue;
    pool->SetOutage(outage);
    // Without the permission to list, each pool is read instead. In an outage that would not help.
    if (!outage) pool->CompareWithListing(listed[id]);
  }
}

void Fleet::Watch(const Place& place, absl::Duration first_delay) {
  if (watched_.contains(place)) return;
  const auto watcher = std::make_shared<PoolWatcher>(
      place, first_delay, policy_->settings.list_interval, context_.cloud, context_.clock,
      std::bind_front(&Fleet::OnListing, this, place));
  watched_[place] = {watcher.get()};
  reconciler_.Add(watcher);
}

void Fleet::UpdateMembership() {
  discovery_warnings_.clear();
  const std::map<PoolId, PoolSpec> wanted =
      ChoosePools(policy_->settings, listings_, discovery_warnings_);

  const absl::Time now = context_.clock.Now();
  PoolMap before = Pools();
  PoolMap after;
  std::set<Place> places;
  for (const auto& [id, spec] : wanted) {
    if (auto kept = before.extract(id)) {
      kept.mapped()->Reconfigure(spec, policy_);
      places.insert(kept.mapped()->place());
      after.insert(std::move(kept));
      continue;
    }
    if (retired_.erase(id) > 0) snapshot_.Remove(id);
    reconciler_.Add(after[id] = std::make_shared<ManagedPool>(spec, policy_, context_));
  }
  for (const auto& [id, pool] : before) {
    reconciler_.Remove(pool.get());
    pool->Retire();
    retired_[id] = now;
  }
  std::erase_if(retired_, [&](const auto& entry) {
    const bool expired = now - entry.second > kRetiredGroupKeptFor;
    if (expired) snapshot_.Remove(entry.first);
    return expired;
  });
  {
    const std::lock_guard lock(mutex_);
    pools_ = std::move(after);
  }

  for (const DiscoverySpec& spec : policy_->settings.discovery) {
    Watch(*places.emplace(spec.kind, spec.compartment).first, absl::ZeroDuration());
  }
  std::erase_if(watched_, [&](const auto& entry) {
    if (places.contains(entry.first)) return false;
    reconciler_.Remove(entry.second.job);
    listings_.erase(entry.first);
    return true;
  });
  std::set<std::string> warnings = Warnings();
  for (const std::string& warning : warnings)
    LOG_IF(WARNING, !logged_warnings_.contains(warning)) << warning;
  logged_warnings_ = std::move(warnings);
  CheckFirstSync();
  reconciler_.Wake();
}

std::set<std::string> Fleet::Warnings() const {
  std::set<std::string> warnings = discovery_warnings_;
  // Until every pool has been heard of, any rule may yet select one.
  for (const DiscoverySpec& spec : policy_->settings.discovery) {
    if (!listings_.contains({spec.kind, spec.compartment})) return warnings;
  }
  std::vector<PoolSummary> summaries;
  for (const auto& [id, pool] : Pools()) {
    if (pool->load() == Load::kUntried) return warnings;
    summaries.push_back(pool->summary());
    summaries.back().id = id;
  }
  for (std::string& warning : UnusedRules(policy_->settings.rules, summaries))
    warnings.insert(std::move(warning));
  return warnings;
}

void Fleet::CheckFirstSync() {
  if (synced_) return;
  std::set<Load> loads;
  for (const auto& [id, pool] : Pools()) loads.insert(pool->load());
  for (const DiscoverySpec& spec : policy_->settings.discovery) {
    const std::optional<absl::Status>& outcome = watched_.at({spec.kind, spec.compartment}).outcome;
    const Load load = outcome ? LoadOf(*outcome) : Load::kUntried;
    if (load != Load::kLoaded) loads.insert(load);
  }
  // If OCI has not answered for any pool, we know no more than at the start.
  if (loads.contains(Load::kUntried) ||
      (loads.contains(Load::kUnreachable) && !loads.contains(Load::kLoaded)))
    return;
  const std::lock_guard lock(mutex_);
  synced_ = true;
  sync_changed_.notify_all();
}

absl::Status Fleet::AwaitFirstSync(absl::Time deadline) {
  if (synced_) return absl::OkStatus();
  std::unique_lock lock(mutex_);
  if (sync_changed_.wait_for(lock, ocisdk::BoundedWait(deadline - context_.clock.Now()),
                             [this] { return synced_.load(); })) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(
      "the pools have not been read from OCI yet; see the provider's log");
}

FleetStatus Fleet::Status() const {
  const std::lock_guard lock(membership_mutex_);
  const std::set<std::string> warnings = Warnings();
  FleetStatus status{.warnings = {warnings.begin(), warnings.end()}};
  for (const auto& [id, pool] : Pools()) status.pools.push_back(pool->Status());
  for (const auto& [place, watched] : watched_) status.listings[place] = watched.outcome;
  return status;
}

bool Fleet::AwaitOwedWrites(absl::Time deadline, ocisdk::Clock& clock) const {
  const auto owes = [](const auto& entry) { return entry.second->OwesWrites(); };
  while (std::ranges::any_of(Pools(), owes)) {
    if (clock.Now() >= deadline || !clock.SleepFor(absl::Milliseconds(50))) return false;
  }
  return true;
}

PoolMap Fleet::Pools() const {
  const std::lock_guard lock(mutex_);
  return pools_;
}

std::shared_ptr<ManagedPool> Fleet::Find(const PoolId& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = pools_.find(id);
  return found != pools_.end() && found->second->load() == Load::kLoaded ? found->second : nullptr;
}

absl::Status Fleet::NoSuchGroup(const PoolId& id) const {
  return absl::NotFoundError(
      absl::StrCat("node group \"", ocisdk::Printable(id.str()), "\" ",
                   Pools().contains(id) ? "could not be read from OCI yet; see the provider's log"
                                        : "is not one of this provider's pools"));
}

std::vector<std::shared_ptr<const GroupView>> Fleet::Groups() const {
  auto groups = snapshot_.Groups();
  std::erase_if(groups, [](const auto& group) { return group->gone; });
  return groups;
}

absl::StatusOr<std::shared_ptr<const GroupView>> Fleet::Group(const PoolId& id) const {
  if (auto group = snapshot_.Group(id)) return group;
  return NoSuchGroup(id);
}

std::shared_ptr<const GroupView> Fleet::GroupForNode(const NodeRef& node,
                                                     const NodeObserver& observer) {
  const NodeMatch match = MatchNode(node, snapshot_);
  auto group = snapshot_.Group(match.pool);
  if (ReasonFor(node) == Victim::Reason::kScaleDown && node.name.size() <= kLongestNodeId) {
    if (MayBeSelfManaged(node.provider_id))
      unmatched_.Note(node.name, group != nullptr, context_.clock.Now());
    for (const PoolId& id : match.suspects) {
      if (const auto pool = Find(id)) pool->Suspect(node.provider_id, node.name);
    }
    if (group && !match.machine.instance.empty()) {
      const auto pool = Find(match.pool);
      if (!pool || !pool->Present(match.machine.instance, node.provider_id)) return nullptr;
      if (group->profile->node.ok()) pool->CheckInventory(node, *group->profile->node);
    }
    if (observer) observer(node, match.machine, group);
  }
  return group && !group->gone ? group : nullptr;
}

absl::StatusOr<double> Fleet::HourlyPrice(const NodeRef& node) const {
  auto group = snapshot_.Group(MatchNode(node, snapshot_).pool);
  // A template's name is the prefix, the group's id, and whatever the autoscaler appends with
  // dashes.
  absl::string_view name = node.name.substr(0, 512);
  if (absl::ConsumePrefix(&name, kTemplateNamePrefix)) {
    for (size_t end = name.size(); !group && end != absl::string_view::npos;
         end = name.rfind('-')) {
      name = name.substr(0, end);
      group = snapshot_.Group(PoolId(name));
    }
  }
  if (!group) {
    return absl::NotFoundError(absl::StrCat("node \"", ocisdk::Printable(node.name),
                                            "\" is in no group, so it has no price"));
  }
  return ocisdk::WithContext(group->profile->hourly_price, group->id.str());
}

void Fleet::ForgetUnsentRemovals() {
  for (const auto& [id, pool] : Pools()) pool->ForgetUnsentRemovals();
}

absl::Status Fleet::Increase(const PoolId& id, int delta, absl::Time deadline) {
  const auto pool = Find(id);
  return pool ? pool->Increase(delta, deadline) : NoSuchGroup(id);
}

absl::Status Fleet::DecreaseTarget(const PoolId& id, int delta, absl::Time deadline) {
  const auto pool = Find(id);
  return pool ? pool->DecreaseTarget(delta, deadline) : NoSuchGroup(id);
}

absl::Status Fleet::Delete(const PoolId& id, const std::vector<NodeRef>& nodes,
                           absl::Time deadline) {
  const auto pool = Find(id);
  if (!pool) return NoSuchGroup(id);
  // OKE's Nodes always name their OCID.
  const absl::Time unmatched_node = KindOf(id) == PoolKind::kInstancePool
                                        ? unmatched_.Newest(context_.clock.Now())
                                        : absl::InfinitePast();
  std::vector<Victim> victims;
  for (const NodeRef& node : nodes) {
    const NodeMatch match = MatchNode(node, snapshot_);
    const std::string which = absl::StrCat("node \"", ocisdk::Printable(node.name), "\" (",
                                           ocisdk::Printable(node.provider_id), ")");
    if (!match.pool.empty() && match.pool != id) {
      return absl::InvalidArgumentError(absl::StrCat(
          which, " is in ", ocisdk::Printable(match.pool.str()), ", not in ", id.str()));
    }
    Victim victim{std::string(node.provider_id), ReasonFor(node), unmatched_node};
    if (!match.machine.instance.empty()) victim.what = match.machine.instance;
    // A name must not delete a machine that another Node has claimed by its OCID.
    if (match.pool.empty() ||
        (!match.machine.instance.empty() && victim.reason == Victim::Reason::kScaleDown &&
         !pool->Present(match.machine.instance, node.provider_id))) {
      return absl::NotFoundError(absl::StrCat(which, " is no machine of ", id.str()));
    }
    victims.push_back(std::move(victim));
  }
  return pool->Delete(victims, deadline);
}

}  // namespace provider
