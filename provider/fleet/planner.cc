#include "provider/fleet/planner.h"

#include <glog/logging.h>

namespace provider {
namespace {

// Limits are read, and shortages lapse, without any change to the fleet.
constexpr absl::Duration kPlanKeptFor = absl::Seconds(1);

}  // namespace

Planner::Planner(const Settings& settings, const Snapshot& snapshot, OfferingBook& book,
                 EventLog& events, const base::Clock& clock, Look look,
                 std::function<void()> on_loop)
    : rules_(RulesFor(settings)),
      snapshot_(snapshot),
      book_(book),
      events_(events),
      clock_(clock),
      look_(std::move(look)),
      on_loop_(std::move(on_loop)),
      gpu_label_(settings.gpu_label),
      startup_taints_(settings.startup_taints),
      progress_{Replacements(settings.read_lag)} {}

Inputs Planner::Gather() {
  version_ = snapshot_.version();
  gathered_ = clock_.Now();
  Inputs inputs{.fleet = snapshot_.Read(), .now = gathered_};
  inputs.offerings = book_.OfferingsOf(inputs.fleet.groups);
  return inputs;
}

std::shared_ptr<const Plan> Planner::Current() {
  const base::MutexLock lock(mutex_);
  if (version_ != snapshot_.version() || clock_.Now() - gathered_ >= kPlanKeptFor)
    plan_ = std::make_shared<const Plan>(MakePlan(rules_, Gather(), progress_));
  return plan_;
}

bool Planner::AwaitsNodes() {
  const base::MutexLock lock(mutex_);
  // No node may change its group if the last loop has begun to drain it.
  if (progress_.replacements.MayMoveNodes(clock_.Now())) return true;
  for (const auto& pool : snapshot_.Groups()) {
    if (progress_.Of(pool->id).AwaitsNodes(*pool)) return true;
  }
  return false;
}

void Planner::BeginLoop(absl::Duration patience, bool refreshed) {
  Loop loop;
  look_(loop, AwaitsNodes() ? patience : absl::ZeroDuration());
  loop.now = clock_.Now();
  loop.wall_now = clock_.WallNow();
  loop.gpu_label = gpu_label_;
  loop.startup_taints = startup_taints_;
  TakeLoop(loop, refreshed);
  on_loop_();
}

void Planner::TakeLoop(Loop& loop, bool refreshed) {
  const base::MutexLock lock(mutex_);
  loop.autoscaler = traits_;
  loop.new_autoscaler = std::exchange(new_autoscaler_, false);
  loop.listed = !std::exchange(refreshed_, refreshed);
  const Inputs inputs = Gather();
  if (loop.nodes && shown_) NoteDrains(progress_, *loop.nodes, *shown_);
  for (const Replacements::News& news : Advance(progress_, inputs, loop))
    events_.Add(news.group, news.pool_name, news.event, true, clock_.WallNow());
  plan_ = std::make_shared<const Plan>(MakePlan(rules_, inputs, progress_));
  for (const std::string& warning : plan_->warnings)
    LOG_IF(WARNING, std::ranges::count(warned_, warning) == 0) << warning;
  warned_ = plan_->warnings;
  ++loops_;
}

void Planner::OnRefresh(absl::Duration patience) { BeginLoop(patience, true); }

std::shared_ptr<const Plan> Planner::OnListing() {
  mutex_.Lock();
  const bool refreshed = std::exchange(refreshed_, false);
  mutex_.Unlock();
  if (!refreshed) BeginLoop(absl::ZeroDuration(), false);
  std::shared_ptr<const Plan> plan = Current();
  std::set<GroupId> listed;
  for (const auto& [id, group] : plan->groups) {
    if (group.listed) listed.insert(id);
  }
  const base::MutexLock lock(mutex_);
  listed_ = std::move(listed);
  shown_ = plan;
  return plan;
}

bool Planner::WasListed(const GroupId& group) {
  const base::MutexLock lock(mutex_);
  return !listed_ || listed_->contains(group);
}

void Planner::OnNewAutoscaler() {
  const base::MutexLock lock(mutex_);
  new_autoscaler_ = true;
}

void Planner::SetTraits(const AutoscalerTraits& traits) {
  const base::MutexLock lock(mutex_);
  traits_ = traits;
}

bool Planner::RefusesDeletion(const InstanceId& machine, const MatchedNodes* nodes) {
  const base::MutexLock lock(mutex_);
  if (!progress_.inherited_drains.Refuses(machine, nodes)) return false;
  progress_.replacements.OnDeletionRefused(machine, clock_.Now());
  return true;
}

bool Planner::KeepsToOneNetwork(const GroupView& pool) {
  const base::MutexLock lock(mutex_);
  return progress_.network.Admits(pool);
}

void Planner::OnGrowthRefused(const GroupId& pool) {
  const base::MutexLock lock(mutex_);
  if (progress_.pools.contains(pool)) progress_.pools.at(pool).OnGrowthRefused();
}

int Planner::Claim(const GroupId& pool) {
  const base::MutexLock lock(mutex_);
  // In a cluster without Nodes, an autoscaler first shows itself just before its first growth.
  if (std::exchange(new_autoscaler_, false)) {
    for (auto& [id, own] : progress_.pools) own.Unclaim();
  }
  const int claimed = progress_.Claim(pool);
  if (claimed > 0) version_ = -1;
  const std::shared_ptr<const GroupView> group = snapshot_.Group(pool);
  const std::string scope =
      group && group->profile->replace ? ScopeOf(*group, *group->profile->replace) : "";
  return std::max(claimed, progress_.replacements.OnGrowth(pool, scope, clock_.Now()));
}

void Planner::SetGrowths(std::vector<PlannedGrowth> growths) {
  const base::MutexLock lock(mutex_);
  if (growths == progress_.growths) return;
  progress_.growths = std::move(growths);
  version_ = -1;
}

SearchInputs Planner::InputsForSearch(std::shared_ptr<const MatchedNodes> nodes) {
  const base::MutexLock lock(mutex_);
  Inputs inputs{.fleet = snapshot_.Read(), .now = clock_.Now()};
  SearchInputs search{
      .situation =
          SituationOf(progress_, inputs, {.wall_now = clock_.WallNow(), .nodes = std::move(nodes)}),
      .offerings = book_.OfferingsOf(inputs.fleet.groups),
      .menu = book_.MenuBeside(inputs.fleet.groups),
      .replacements = progress_.replacements};
  for (const auto& group : inputs.fleet.groups) {
    const PoolProfile& profile = *group->profile;
    if (profile.node.ok() && profile.useless.empty())
      search.templates[group->id] =
          Without(*profile.node, progress_.Of(group->id).arrivals().withheld());
  }
  return search;
}

}  // namespace provider
