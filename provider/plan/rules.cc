// The rules that make a plan out of the configured sizes.
#include "provider/plan/plan.h"

#include "absl/strings/str_cat.h"
#include "provider/plan/architecture.h"
#include "provider/plan/stand_ins.h"
#include "provider/replacement/outdated.h"

namespace provider {
namespace {

// It grows one pool in a loop, and may spend its first on other things.
constexpr int kLoopsToClaim = 2;

void Raise(Bound& bound, int value, Reason reason) {
  if (value > bound.value) bound = {value, reason};
}

void Lower(Bound& bound, int value, Reason reason) {
  if (value < bound.value) bound = {value, reason};
}

// Except to its minimum.
void StopGrowth(GroupPlan& group, Reason reason) {
  Lower(group.max, std::max(group.min.value, group.view->target), reason);
}

// It changes no bound.
void FollowNodes(const Inputs& inputs, const Progress& progress, Plan& plan) {
  for (const auto& pool : inputs.fleet.groups) {
    if (pool->gone) continue;
    const PoolProgress& own = progress.Of(pool->id);
    GroupPlan& group = plan.groups.at(pool->id);
    group.withheld = own.arrivals().withheld();
    group.zone = own.zones().zone();
    group.listed = !own.copy().dropping();
    plan.held.merge(own.Held(*pool));
    plan.health[pool->id] = own.health();
    for (const std::string& warning : own.arrivals().Warnings())
      plan.warnings.push_back(absl::StrCat("the pool ", pool->name, ": ", warning));
  }
}

// In the autoscaler's simulation, a lightly used node can take the room that was bought for
// another.
void KeepRoomForReplacement(const Inputs& inputs, const Progress& progress, Plan& plan) {
  if (std::ranges::none_of(progress.replacements.under_way(),
                           [&](const Replacement& one) { return one.needs_all_room(inputs.now); }))
    return;
  for (auto& [id, group] : plan.groups) Raise(group.min, group.view->target, Reason::kReplacement);
}

// The autoscaler buys ahead for the pods of a node that it drains. It counts each twice meanwhile,
// so one with a spread or an anti-affinity seems to have no place, though that was checked.
void BuyNothingForDrains(const Inputs&, const Progress& progress, Plan& plan) {
  const auto is_leaving = [](const auto& entry) { return entry.second.in == Holding::kLeaving; };
  if (!progress.all_scheduled || std::ranges::none_of(progress.replacements.holdings(), is_leaving))
    return;
  for (auto& [id, group] : plan.groups) {
    Lower(group.max, std::max(group.view->limits.min, group.view->target), Reason::kReplacement);
  }
}

void LimitFamilies(const Inputs& inputs, const Progress&, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    const GroupView& view = *group.view;
    if (!view.family.empty())
      group.max = {view.MaxSize(inputs.fleet.families),
                   view.retired ? Reason::kRetired : Reason::kFamily};
  }
}

void LimitToHeadroom(const Inputs& inputs, const Progress&, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    const Offering* offering = FindOffering(inputs.offerings, id);
    if (offering != nullptr && group.max.value > group.view->target)
      Lower(group.max, MaxSizeOf(*group.view, offering->room.headroom), Reason::kHeadroom);
  }
}

void Surge(const Inputs& inputs, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (!progress.Of(id).needs_surge()) continue;
    const Offering* offering = FindOffering(inputs.offerings, id);
    if (offering == nullptr || !offering->room.headroom || offering->room.headroom->machines > 0)
      Raise(group.max, 1, Reason::kSurge);
  }
}

void LimitToAllowance(const Inputs& inputs, const Progress&, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    const Offering* offering = FindOffering(inputs.offerings, id);
    const int target = group.view->target;
    if (offering == nullptr || offering->allowed.machines >= group.max.value - target) continue;
    // Such a group buys exactly its maximum.
    const bool whole = group.view->profile->options.zero_or_max.value_or(false);
    Lower(group.max, target + (whole ? 0 : offering->allowed.machines), Reason::kLimit);
  }
}

// The autoscaler would put every pod on nodes of one size, and leave the last one half empty.
void SizeToPods(const Inputs&, const Progress& progress, Plan& plan) {
  plan.growths = progress.growths;
  const bool batching = std::ranges::count(plan.growths, 0, &PlannedGrowth::size) > 0;
  for (auto& [id, group] : plan.groups) {
    const int target = group.view->target;
    const auto own = std::ranges::find(plan.growths, id, &PlannedGrowth::group);
    if (batching) {
      // Or any other pool that the pods fit would get them, whatever it costs.
      Lower(group.max, std::max(group.view->limits.min, target), Reason::kSizedToPods);
    } else if (own != plan.growths.end()) {
      Lower(group.max, std::max(own->size, target), Reason::kSizedToPods);
    } else if (std::ranges::count(plan.growths, group.view->family, &PlannedGrowth::family) > 0 &&
               !group.view->profile->all_or_nothing) {
      // It may take a pod that the plan has missed, unless that would buy a job node by node.
      Lower(group.max, target + 1, Reason::kSizedToPods);
    }
  }
}

void KeepToArchitecture(const Inputs& inputs, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    group.asked_for_by = AskedForBy(*group.view, inputs.fleet);
    // A move keeps to the architecture that its pods already run on.
    if (progress.selected && !Asks(*progress.selected, group.asked_for_by))
      StopGrowth(group, Reason::kArchitecture);
  }
}

// Only the pools that have machines on their way may grow, until the autoscaler has asked for
// those. It would otherwise buy for the same pods elsewhere.
void ResumeGrowths(const Inputs&, const Progress& progress, Plan& plan) {
  const bool resuming =
      progress.loops_without_claim < kLoopsToClaim &&
      std::ranges::any_of(
          progress.pools, [](const auto& pool) { return pool.second.unclaimed() > 0; });
  for (auto& [id, group] : plan.groups) {
    if (const int unclaimed = progress.Of(id).unclaimed(); unclaimed > 0 && resuming) {
      group.untold = std::min(unclaimed, group.view->target);
    } else if (unclaimed > 0) {
      Raise(group.max, group.view->target + unclaimed, Reason::kRestart);
    } else if (resuming) {
      StopGrowth(group, Reason::kRestart);
    }
  }
}

// The autoscaler would buy their job's machines again, in a pool of the same shape.
void AwaitForgottenMachines(const Inputs& inputs, const Progress& progress, Plan& plan) {
  const auto shape_of = [](const GroupView& pool) {
    return pool.profile->launch_spec ? pool.profile->launch_spec->shape.name : "";
  };
  for (const auto& pool : inputs.fleet.groups) {
    if (pool->gone || !progress.Of(pool->id).has_forgotten_machines()) continue;
    for (auto& [id, group] : plan.groups) {
      if (shape_of(*group.view) == shape_of(*pool)) StopGrowth(group, Reason::kOtherJob);
    }
  }
}

void KeepToOneNetwork(const Inputs&, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (progress.network.Bars(*group.view)) StopGrowth(group, Reason::kOneNetwork);
  }
}

void BuyNothingUseless(const Inputs&, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (progress.Of(id).copy().in_use()) StopGrowth(group, Reason::kStaleCopy);
    if (!group.view->profile->useless.empty())
      Lower(group.max, group.view->target, Reason::kGpuLabel);
  }
}

void KeepAllowance(const Inputs&, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (!progress.Of(id).withholds_options()) continue;
    group.options = {};
    // An idle node must not go for want of its option.
    Raise(group.min, group.view->target, Reason::kStartingNode);
  }
}

// OCI fills the emptiest domain, so the machines in the wrong ones must stay for now.
void KeepOtherZonesFilled(const Inputs&, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (progress.Of(WholeGroupOf(id)).zones().buying())
      Raise(group.min, group.view->target, Reason::kZoneSearch);
  }
}

// It changes no bound.
void OfferStandIns(const Inputs& inputs, const Progress&, Plan& plan) {
  for (const auto& pool : inputs.fleet.groups) {
    if (pool->gone) continue;
    GroupPlan& group = plan.groups.at(pool->id);
    for (StandIn& stand_in : StandInsFor(*pool, inputs.fleet.families, group.withheld)) {
      group.stand_in = stand_in.label;
      plan.stand_ins.push_back(std::move(stand_in));
    }
  }
}

void Pause(const Inputs&, const Progress&, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (group.view->limits.paused) group.min = group.max = {group.view->target, Reason::kPaused};
  }
}

// Only past these bounds is a growth refused.
void KeepGrowthsWhole(const Inputs&, const Progress&, Plan& plan) {
  using enum Reason;
  for (auto& [id, group] : plan.groups) {
    const PoolProfile& profile = *group.view->profile;
    const Reason by = group.max.reason;
    group.overstates_max = profile.all_or_nothing && !profile.options.zero_or_max.value_or(false) &&
                           group.max.value > group.view->target &&
                           (by == kConfigured || by == kFamily || by == kHeadroom || by == kLimit);
  }
}

}  // namespace

std::vector<Rule> RulesFor(const Settings& settings) {
  std::vector<Rule> rules = {FollowNodes,
                             KeepRoomForReplacement,
                             LimitFamilies,
                             LimitToHeadroom,
                             Surge,
                             LimitToAllowance,
                             BuyNothingForDrains,
                             SizeToPods,
                             KeepToArchitecture,
                             ResumeGrowths,
                             AwaitForgottenMachines,
                             KeepToOneNetwork,
                             OfferStandIns,
                             BuyNothingUseless,
                             KeepAllowance,
                             KeepOtherZonesFilled,
                             Pause,
                             KeepGrowthsWhole};
  if (!settings.check_limits) std::erase(rules, &LimitToHeadroom);
  if (!settings.has_kubernetes()) std::erase(rules, &OfferStandIns);
  return rules;
}

}  // namespace provider
