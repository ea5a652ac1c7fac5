#include "provider/plan/plan.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/model/kube/well_known.h"
#include "provider/replacement/outdated.h"

namespace provider {
namespace {

GroupPlan AsConfigured(const std::shared_ptr<const GroupView>& group) {
  return {{{group->limits.min}, {group->limits.max}}, group, group->profile->options};
}

using HeldMachines = std::map<Holding, std::vector<MachineView>>;

// As the autoscaler is to see them: in their parts, and without those that are gone.
GroupViews ShownGroups(const GroupViews& pools, const Progress& progress, const Holdings& holdings,
                       Plan& plan, HeldMachines& held) {
  GroupViews groups;
  for (std::shared_ptr<const GroupView> pool : pools) {
    if (pool->gone) continue;
    const PoolProgress& own = progress.Of(pool->id);
    if (std::optional<GroupView> refilled = own.WithRefillsFailed(*pool))
      pool = std::make_shared<const GroupView>(*std::move(refilled));
    const int target = pool->target;
    pool = WithoutHeld(std::move(pool), holdings, held);
    if (pool->target < target) plan.lent[pool->id] = target - pool->target;
    std::set<InstanceId> aside = own.SetAside(*pool);
    if (aside.empty()) {
      groups.push_back(pool);
      continue;
    }
    groups.push_back(std::make_shared<const GroupView>(CurrentPart(*pool, aside)));
    groups.push_back(std::make_shared<const GroupView>(OutdatedPart(*pool, aside)));
    plan.set_aside.merge(aside);
  }
  return groups;
}

// No rule applies to them.
void AddHoldingGroups(const GroupViews& pools, HeldMachines held, Plan& plan) {
  const auto replaces = [](const auto& pool) { return !pool->gone && pool->profile->replace; };
  if (held.empty() && std::ranges::none_of(pools, replaces)) return;
  for (const Holding holding : kHoldings) {
    for (const MachineView& machine : held[holding]) plan.holdings[machine.id] = holding;
    plan.groups.emplace(GroupIdOf(holding), AsConfigured(std::make_shared<const GroupView>(
                                                HoldingGroup(holding, std::move(held[holding])))));
  }
}

}  // namespace

const PoolProgress& Progress::Of(const GroupId& pool) const {
  static const auto* const untouched = new PoolProgress();
  const auto found = pools.find(pool);
  return found == pools.end() ? *untouched : found->second;
}

int Progress::Claim(const GroupId& pool) {
  if (Of(pool).unclaimed() == 0) return 0;
  loops_without_claim = 0;
  return pools.at(pool).Claim();
}

void NoteDrains(Progress& progress, const MatchedNodes& nodes, const Plan& shown) {
  std::map<InstanceId, GroupId> before = std::exchange(progress.draining, {});
  for (const auto& [node, match] : nodes.all) {
    if (match.machine == nullptr || !node->HasTaint(kDeletionTaint)) continue;
    const InstanceId& machine = match.machine->id;
    if (progress.draining.insert(before.extract(machine)).inserted) continue;
    for (const auto& [id, group] : shown.groups) {
      if (std::ranges::count(*group.view->machines, machine, &MachineView::id) > 0)
        progress.draining[machine] = id;
    }
  }
}

Situation SituationOf(const Progress& progress, const Inputs& inputs, const Loop& loop) {
  Situation situation{inputs.fleet, loop.nodes, {}, inputs.now, loop.wall_now};
  for (const auto& pool : inputs.fleet.groups) {
    const Arrivals& arrivals = progress.Of(pool->id).arrivals();
    situation.arriving.merge(arrivals.Coming());
    for (InstanceId& machine : arrivals.UnseenIn(*pool))
      situation.arriving.insert(std::move(machine));
  }
  return situation;
}

std::vector<Replacements::News> Advance(Progress& progress, const Inputs& inputs,
                                        const Loop& loop) {
  std::map<GroupId, PoolProgress> before = std::exchange(progress.pools, {});
  for (const auto& pool : inputs.fleet.groups) {
    // A member is gone for a moment when it gets a new pool, and the autoscaler keeps its copy.
    PoolProgress& own = progress.pools[pool->id] = std::move(before[pool->id]);
    if (!pool->gone) own.Step(*pool, loop);
  }
  progress.network.Step();
  if (loop.nodes) progress.inherited_drains.OnLoop(*loop.nodes);
  progress.loops_without_claim = loop.new_autoscaler ? 0 : progress.loops_without_claim + 1;
  progress.selected = loop.sees_pods ? std::optional(loop.pending.selected) : std::nullopt;
  progress.all_scheduled =
      loop.sees_pods && std::ranges::none_of(loop.pending.pods, &Pod::unschedulable);
  return progress.replacements.Step(SituationOf(progress, inputs, loop), loop.new_autoscaler);
}

const char* NameOf(Reason reason) {
  constexpr std::array kNames = {
      "configured", "retired",       "replacement",   "family",      "headroom",  "surge",
      "limit",      "sized-to-pods", "architecture",  "restart",     "other-job", "one-network",
      "stale-copy", "gpu-label",     "starting-node", "zone-search", "paused"};
  return kNames.at(static_cast<size_t>(reason));
}

absl::StatusOr<NodeTemplate> GroupPlan::Template() const {
  ASSIGN_OR_RETURN(NodeTemplate node, view->profile->node);
  for (const char* key : {kZoneLabel, kOldZoneLabel}) {
    if (!zone.empty() && node.labels.contains(key)) node.labels[key] = zone;
  }
  return Without(std::move(node), withheld);
}

GroupPlan Plan::For(const std::shared_ptr<const GroupView>& group) const {
  const auto found = groups.find(group->id);
  return found != groups.end() ? found->second : AsConfigured(group);
}

std::shared_ptr<const GroupView> Plan::GroupOf(const GroupMachine& match) const {
  if (const auto drained =
          match.machine != nullptr ? draining.find(match.machine->id) : draining.end();
      drained != draining.end() && groups.contains(drained->second))
    return groups.at(drained->second).view;
  if (match.machine != nullptr && held.contains(match.machine->id)) return nullptr;
  if (match.machine != nullptr && holdings.contains(match.machine->id))
    return groups.at(GroupIdOf(holdings.at(match.machine->id))).view;
  const bool aside = match.machine != nullptr && set_aside.contains(match.machine->id);
  const auto found = groups.find(aside ? OutdatedGroupOf(match.group->id) : match.group->id);
  return found != groups.end() ? found->second.view : match.group;
}

Bounds Plan::BoundsOf(const std::shared_ptr<const GroupView>& whole) const {
  Bounds bounds = For(whole);
  if (const auto aside = groups.find(OutdatedGroupOf(whole->id)); aside != groups.end()) {
    bounds.min.value += aside->second.min.value;
    bounds.max.value += aside->second.max.value;
  }
  if (const auto away = lent.find(whole->id); away != lent.end()) {
    bounds.min.value = std::max(bounds.min.value, whole->limits.min);
    bounds.max.value =
        std::min(bounds.max.value + away->second, std::max(whole->limits.max, whole->target));
  }
  return bounds;
}

Plan MakePlan(const std::vector<Rule>& rules, const Inputs& inputs, const Progress& progress) {
  Plan plan{.draining = progress.draining,
            .families = inputs.fleet.families,
            .offerings = inputs.offerings};
  HeldMachines held;
  for (const auto& group :
       ShownGroups(inputs.fleet.groups, progress, progress.replacements.holdings(), plan, held))
    plan.groups.emplace(group->id, AsConfigured(group));
  for (const Rule rule : rules) rule(inputs, progress, plan);
  for (auto& [id, group] : plan.groups) {
    if (group.min.value > group.max.value) group.min = group.max;
  }
  AddHoldingGroups(inputs.fleet.groups, std::move(held), plan);
  return plan;
}

}  // namespace provider
