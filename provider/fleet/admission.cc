#include "provider/fleet/admission.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

absl::Status CheckFamily(const GroupView& group, int delta, const FamilySizes& families) {
  const auto family = families.find(group.family);
  if (family == families.end() || delta <= family->second.room()) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat("the family ", group.family, " has ", family->second.size, " node(s), and ",
                   delta, " more would pass its maximum of ", family->second.max));
}

absl::Status CheckAllowance(const GroupView& group, int delta, const Offerings& offerings) {
  const Offering* offering = FindOffering(offerings, group.id);
  if (offering == nullptr || delta <= offering->allowed.machines) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat(offering->allowed.by, " leaves room for ",
                                            offering->allowed.machines, " more machine(s), not ",
                                            delta));
}

absl::Status CheckHeadroom(const GroupView& group, int delta, const Offerings& offerings) {
  const Offering* offering = FindOffering(offerings, group.id);
  if (offering == nullptr || !offering->room.headroom) return absl::OkStatus();
  const Headroom& headroom = *offering->room.headroom;
  if (delta <= std::max(headroom.machines, MaxSizeOf(group, headroom) - group.target))
    return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(headroom.Describe(), " leaves room for ",
                                                   headroom.machines, " more machine(s), not ",
                                                   delta, "; have it raised"));
}

}  // namespace

FleetSnapshot Admission::WithReservations() const {
  FleetSnapshot fleet = snapshot_.Read();
  for (const auto& [id, target] : reserved_) {
    const auto group = std::ranges::find(fleet.groups, id, &GroupView::id);
    if (group == fleet.groups.end() || target <= (*group)->target) continue;
    const auto grown = std::make_shared<GroupView>(**group);
    const int unseen = target - std::exchange(grown->target, target);
    grown->slots.resize(grown->slots.size() + static_cast<size_t>(unseen));
    if (fleet.families.contains(grown->family)) fleet.families.at(grown->family).size += unseen;
    *group = grown;
  }
  return fleet;
}

absl::StatusOr<Admission::Reservation> Admission::Reserve(const GroupId& group, int delta) {
  const base::MutexLock lock(mutex_);
  const FleetSnapshot fleet = WithReservations();
  const auto view = std::ranges::find(fleet.groups, group, &GroupView::id);
  if (view == fleet.groups.end()) return absl::NotFoundError("the pool is no longer managed");
  RETURN_IF_ERROR(CheckFamily(**view, delta, fleet.families));
  const Offerings offerings = book_.OfferingsOf(fleet.groups);
  RETURN_IF_ERROR(CheckAllowance(**view, delta, offerings));
  if (check_limits_) RETURN_IF_ERROR(CheckHeadroom(**view, delta, offerings));
  const auto entry = reserved_.emplace(group, (*view)->target + delta);
  return Reservation(this, [this, entry](const void*) {
    const base::MutexLock release(mutex_);
    reserved_.erase(entry);
  });
}

}  // namespace provider
