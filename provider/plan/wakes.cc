#include "provider/plan/wakes.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/families/members.h"

namespace provider {
namespace {

// Only then does the autoscaler copy a Node, with its devices, for those that are still to come.
constexpr absl::Duration kNodeBecomesTemplate = absl::Seconds(70);
constexpr absl::Duration kLongestRest = absl::Hours(24);

bool Runs(const MachineView& machine) {
  return !machine.leaving && machine.state == MachineState::kRunning;
}

// It has no machine, and none is on its way.
bool IsEmpty(const GroupView& group) {
  return std::ranges::none_of(*group.machines, &MachineView::stays) &&
         std::ranges::all_of(group.slots, [](const Slot& slot) { return slot.error.has_value(); });
}

}  // namespace

std::string StandInPrefixOf(const GroupId& group) {
  return absl::StrCat("oci-autoscaler-", DigestOf(group.str()), "-");
}

std::optional<StandIn> StandInFor(const GroupView& group, const FamilySizes& families) {
  const std::optional<DraDevices>& dra = group.profile->dra;
  if (!dra || group.gone || group.limits.paused || group.MaxSize(families) <= group.target ||
      !IsEmpty(group))
    return std::nullopt;
  return StandIn{StandInPrefixOf(group.id) +
                     DigestOf(dra->driver + absl::StrJoin(dra->devices, "")).substr(0, 12),
                 group.id.str(), *dra};
}

Wakes::Wake Wakes::Follow(const std::shared_ptr<const GroupView>& group, Wake wake, bool published,
                          absl::Time now) {
  wake.group = group;
  if (published) wake.first_published = std::min(wake.first_published, now);
  if (std::ranges::any_of(*group->machines, Runs))
    wake.deadline = std::min(wake.deadline, now + kLongestDriverStart);
  if (!published && now >= wake.deadline && !std::exchange(wake.overdue, true)) {
    rests_.try_emplace(group->id, absl::Hours(1), kLongestRest, 1).first->second.Failed(now);
  }
  return wake;
}

void Wakes::Step(const GroupViews& groups, const std::set<InstanceId>& seen, absl::Time now) {
  last_step_ = now;
  const std::map<GroupId, Wake> before = std::exchange(wakes_, {});
  const std::set<InstanceId> known = std::exchange(published_, seen);
  for (const auto& group : groups) {
    if (!group->profile->dra || IsEmpty(*group)) continue;
    const auto witness = std::ranges::find_if(*group->machines, [&](const MachineView& machine) {
      return machine.stays() && (known.contains(machine.id) ||
                                 (!before.contains(group->id) && seen.contains(machine.id)));
    });
    const bool published = witness != group->machines->end();
    if (published) {
      published_.insert(witness->id);
      rests_.erase(group->id);
    }
    const auto last = before.find(group->id);
    if (published && (last == before.end() || group->target == 1 ||
                      now - last->second.first_published >= kNodeBecomesTemplate))
      continue;
    wakes_[group->id] =
        Follow(group, last != before.end() ? last->second : Wake{group, now + kLongestWake},
               published, now);
  }
}

SizeRange Wakes::Restrain(const GroupView& group, SizeRange limits) const {
  const bool rests = rests_.contains(group.id) && last_step_ < rests_.at(group.id).until();
  const bool any_wakes =
      std::ranges::any_of(wakes_, [](const auto& wake) { return !wake.second.overdue; });
  if (!group.profile->dra || !(rests || any_wakes)) return limits;
  limits.max = std::max(group.limits.min, std::min(limits.max, group.target));
  if (const auto own = wakes_.find(group.id); own != wakes_.end() && !own->second.overdue)
    limits.min =
        std::max(limits.min, static_cast<int>(std::ranges::count_if(*group.machines, Runs)));
  return limits;
}

GroupViews Wakes::Awaited() const {
  GroupViews groups;
  for (const auto& [id, wake] : wakes_) groups.push_back(wake.group);
  return groups;
}

std::vector<std::string> Wakes::Overdue() const {
  std::vector<std::string> names;
  for (const auto& [id, rest] : rests_) {
    if (last_step_ < rest.until() || wakes_.contains(id)) names.push_back(id.str());
  }
  return names;
}

}  // namespace provider
