// The rules that make a plan out of the configured sizes.
#include "provider/plan/plan.h"

#include "absl/strings/str_join.h"

namespace provider {
namespace {

// The autoscaler considers only nodes that are below it, and a full one is at 1.
constexpr double kAnyUtilisation = 1.01;

void Raise(Bound& bound, int value, Reason reason) {
  if (value > bound.value) bound = {value, reason};
}

void Lower(Bound& bound, int value, Reason reason) {
  if (value < bound.value) bound = {value, reason};
}

void Replace(const Inputs&, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    Raise(group.min, progress.moves.MinimumOf(id), Reason::kReplacement);
    if (progress.moves.Drains(id))
      group.options.scale_down_utilization = group.options.scale_down_gpu_utilization =
          kAnyUtilisation;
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

void AwaitDevices(const Inputs& inputs, const Progress& progress, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (std::optional<StandIn> stand_in = StandInFor(*group.view, inputs.fleet.families)) {
      group.stand_in = stand_in->name;
      plan.stand_ins.push_back(*std::move(stand_in));
    }
    if (!inputs.with_devices) continue;
    const SizeRange held = progress.wakes.Restrain(*group.view, {group.min.value, group.max.value});
    Raise(group.min, held.min, Reason::kAwaitingDevices);
    Lower(group.max, held.max, Reason::kAwaitingDevices);
  }
  if (!inputs.with_devices) return;
  plan.awaiting_devices = progress.wakes.Awaited();
  if (const std::vector<std::string> overdue = progress.wakes.Overdue(); !overdue.empty())
    plan.warnings.push_back("no DRA driver has published devices for any Node of " +
                            absl::StrJoin(overdue, ", ") +
                            ", which is therefore not grown for a while");
}

void Pause(const Inputs&, const Progress&, Plan& plan) {
  for (auto& [id, group] : plan.groups) {
    if (group.view->limits.paused) group.min = group.max = {group.view->target, Reason::kPaused};
  }
}

}  // namespace

std::vector<Rule> RulesFor(const Settings& settings) {
  std::vector<Rule> rules = {Replace, LimitFamilies, LimitToHeadroom, AwaitDevices, Pause};
  if (!settings.check_limits) std::erase(rules, &LimitToHeadroom);
  if (!settings.has_kubernetes()) std::erase(rules, &AwaitDevices);
  return rules;
}

}  // namespace provider
