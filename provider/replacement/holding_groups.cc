#include "provider/replacement/holding_groups.h"

#include <array>

namespace provider {
namespace {

AutoscalingOptions OptionsOf(Holding holding) {
  // A node goes if its utilisation is at most this. A full one is at 1.
  constexpr std::array kThresholds = {-1.0, 2.0, 0.0};
  const double threshold = kThresholds.at(static_cast<size_t>(holding));
  AutoscalingOptions options{threshold, threshold};
  if (holding == Holding::kLeaving) options.scale_down_unneeded = absl::ZeroDuration();
  if (holding == Holding::kBroken) {
    options.scale_down_unready = absl::ZeroDuration();
    options.ignore_daemon_sets = true;
  }
  return options;
}

std::shared_ptr<const PoolProfile> ProfileOf(Holding holding) {
  // No such node is ever bought, but without a template each loop logs errors.
  const Resources least = {
      {"cpu", Quantity::Units(1)}, {"memory", Quantity::Mebi(1024)}, {"pods", Quantity::Units(1)}};
  const auto profile = std::make_shared<PoolProfile>();
  profile->node = NodeTemplate{.capacity = least, .allocatable = least};
  profile->options = OptionsOf(holding);
  return profile;
}

}  // namespace

const GroupId& GroupIdOf(Holding holding) {
  static const std::array ids = {GroupId("oci-autoscaler/parked"),
                                 GroupId("oci-autoscaler/leaving"),
                                 GroupId("oci-autoscaler/broken")};
  return ids.at(static_cast<size_t>(holding));
}

std::optional<Holding> HoldingOf(const GroupId& id) {
  for (const Holding holding : kHoldings) {
    if (id == GroupIdOf(holding)) return holding;
  }
  return std::nullopt;
}

GroupView HoldingGroup(Holding holding, std::vector<MachineView> machines) {
  const int target = static_cast<int>(std::ranges::count(machines, false, &MachineView::leaving));
  return {.id = GroupIdOf(holding),
          .name = GroupIdOf(holding).str(),
          .target = target,
          .machines = std::make_shared<std::vector<MachineView>>(std::move(machines)),
          .profile = ProfileOf(holding)};
}

std::shared_ptr<const GroupView> WithoutHeld(std::shared_ptr<const GroupView> pool,
                                             const Holdings& holdings,
                                             std::map<Holding, std::vector<MachineView>>& held) {
  const auto is_held = [&](const MachineView& machine) { return holdings.contains(machine.id); };
  if (holdings.empty() || pool->limits.paused || std::ranges::none_of(*pool->machines, is_held))
    return pool;
  const auto part = std::make_shared<GroupView>(*pool);
  std::vector<MachineView> machines;
  for (const MachineView& machine : *pool->machines) {
    if (!is_held(machine)) {
      machines.push_back(machine);
      continue;
    }
    const Held& one = holdings.at(machine.id);
    held[one.in].push_back(machine);
    if (machine.leaving) continue;
    --part->target;
    --part->limits.max;
    part->limits.min -= one.stays ? 1 : 0;
  }
  part->machines = std::make_shared<std::vector<MachineView>>(std::move(machines));
  part->target = std::max(0, part->target);
  // Or an autoscaler that enforces minimums would buy a second replacement.
  part->limits.min = std::clamp(part->limits.min, 0, part->target);
  part->limits.max = std::max(part->limits.max, part->target);
  return part;
}

}  // namespace provider
