#include "provider/replacement/outdated.h"

#include <algorithm>

#include "absl/strings/strip.h"

namespace provider {
namespace {

// No OCID ends like this.
constexpr char kOutdatedSuffix[] = "-outdated";

GroupView PartOf(const GroupView& whole, const std::set<InstanceId>& aside, bool outdated) {
  std::vector<MachineView> machines = *whole.machines;
  std::erase_if(machines,
                [&](const MachineView& one) { return aside.contains(one.id) != outdated; });
  GroupView part = whole;
  part.machines = std::make_shared<std::vector<MachineView>>(std::move(machines));
  return part;
}

int CountStaying(const GroupView& whole, const std::set<InstanceId>& aside) {
  return static_cast<int>(std::ranges::count_if(*whole.machines, [&](const MachineView& one) {
    return !one.leaving && aside.contains(one.id);
  }));
}

}  // namespace

GroupId WholeGroupOf(const GroupId& id) {
  return id.str().ends_with(kOutdatedSuffix) ? GroupId(absl::StripSuffix(id.str(), kOutdatedSuffix))
                                             : id;
}

GroupId OutdatedGroupOf(const GroupId& whole) { return GroupId(whole.str() + kOutdatedSuffix); }

GroupView CurrentPart(const GroupView& whole, const std::set<InstanceId>& aside) {
  const int outdated = CountStaying(whole, aside);
  GroupView part = PartOf(whole, aside, false);
  part.target = std::max(0, whole.target - outdated);
  // Current machines count towards the minimum first, so that the outdated ones are those that go.
  part.limits.min = std::max(std::min(whole.limits.min, part.target), whole.limits.min - outdated);
  part.limits.max = std::max(part.limits.min, whole.limits.max - outdated);
  return part;
}

GroupView OutdatedPart(const GroupView& whole, const std::set<InstanceId>& aside) {
  GroupView part = PartOf(whole, aside, true);
  part.id = OutdatedGroupOf(whole.id);
  part.name += " (outdated)";
  part.slots.clear();
  part.target = part.limits.max = CountStaying(whole, aside);
  const int current = std::max(0, whole.target - part.target);
  part.limits.min =
      whole.limits.paused ? part.target : std::clamp(whole.limits.min - current, 0, part.target);
  return part;
}

}  // namespace provider
