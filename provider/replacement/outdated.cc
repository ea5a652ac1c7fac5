#include "provider/replacement/outdated.h"

#include <algorithm>

#include "absl/strings/strip.h"

namespace provider {
namespace {

// No OCID ends like this.
constexpr char kOutdatedSuffix[] = "-outdated";

GroupView PartOf(const GroupView& whole, bool outdated) {
  std::vector<MachineView> machines = *whole.machines;
  std::erase_if(machines,
                [&](const MachineView& one) { return whole.IsOutdated(one) != outdated; });
  GroupView part = whole;
  part.machines = std::make_shared<std::vector<MachineView>>(std::move(machines));
  part.current_part = part.outdated_part = nullptr;
  return part;
}

}  // namespace

GroupId WholeGroupOf(const GroupId& id) {
  return id.str().ends_with(kOutdatedSuffix) ? GroupId(absl::StripSuffix(id.str(), kOutdatedSuffix))
                                             : id;
}

GroupView CurrentPart(const GroupView& whole) {
  const int outdated = whole.CountOutdated();
  GroupView part = PartOf(whole, false);
  part.target = std::max(0, whole.target - outdated);
  // Current machines count towards the minimum first, so that the outdated ones are those that go.
  part.limits.min = std::max(std::min(whole.limits.min, part.target), whole.limits.min - outdated);
  part.limits.max = std::max(part.limits.min, whole.limits.max - outdated);
  return part;
}

GroupView OutdatedPart(const GroupView& whole) {
  GroupView part = PartOf(whole, true);
  part.id = GroupId(whole.id.str() + kOutdatedSuffix);
  part.name += " (outdated)";
  part.slots.clear();
  part.target = part.limits.max = whole.CountOutdated();
  const int current = std::max(0, whole.target - part.target);
  part.limits.min =
      whole.limits.paused ? part.target : std::clamp(whole.limits.min - current, 0, part.target);
  return part;
}

GroupViews ShownGroups(const GroupViews& wholes) {
  GroupViews groups;
  for (const auto& whole : wholes) {
    if (whole->gone) continue;
    groups.push_back(whole->current_part ? whole->current_part : whole);
    if (whole->outdated_part) groups.push_back(whole->outdated_part);
  }
  return groups;
}

}  // namespace provider
