#include "provider/plan/plan.h"

#include <array>

namespace provider {
namespace {

GroupPlan AsConfigured(const std::shared_ptr<const GroupView>& group) {
  return {{{group->limits.min}, {group->limits.max}}, group, group->profile->options};
}

}  // namespace

std::optional<MoveBack::News> Advance(Progress& progress, const Inputs& inputs) {
  progress.wakes.Step(inputs.fleet.groups, inputs.with_devices.value_or(std::set<InstanceId>()),
                      inputs.now);
  return progress.moves.Step(inputs.fleet, inputs.offerings, inputs.now);
}

const char* NameOf(Reason reason) {
  constexpr std::array kNames = {"configured", "retired",          "replacement", "family",
                                 "headroom",   "awaiting-devices", "paused"};
  return kNames.at(static_cast<size_t>(reason));
}

GroupPlan Plan::For(const std::shared_ptr<const GroupView>& group) const {
  const auto found = groups.find(group->id);
  return found != groups.end() ? found->second : AsConfigured(group);
}

Bounds Plan::BoundsOf(const std::shared_ptr<const GroupView>& whole) const {
  if (!whole->outdated_part) return For(whole);
  Bounds bounds = For(whole->current_part);
  const GroupPlan outdated = For(whole->outdated_part);
  bounds.min.value += outdated.min.value;
  bounds.max.value += outdated.max.value;
  return bounds;
}

Plan MakePlan(const std::vector<Rule>& rules, const Inputs& inputs, const Progress& progress) {
  Plan plan{.families = inputs.fleet.families, .offerings = inputs.offerings};
  for (const auto& group : inputs.fleet.groups) plan.groups.emplace(group->id, AsConfigured(group));
  for (const Rule rule : rules) rule(inputs, progress, plan);
  for (auto& [id, group] : plan.groups) {
    if (group.min.value > group.max.value) group.min = group.max;
  }
  return plan;
}

}  // namespace provider
