#include "provider/groups/slots.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace provider {
namespace {

constexpr char kScheme[] = "oci-slot://";
// The autoscaler deletes a failed slot in its next loop. This only bounds one that it never sees.
constexpr absl::Duration kLostSlotKeptFor = absl::Minutes(15);

}  // namespace

std::optional<GroupId> GroupOfSlot(absl::string_view id) {
  if (!absl::ConsumePrefix(&id, kScheme)) return std::nullopt;
  return GroupId(id.substr(0, id.rfind('/')));
}

Slots::Slots(const GroupId& group, absl::string_view run, const Timing& timing)
    : prefix_(absl::StrCat(kScheme, group.str(), "/", run, "-")), timing_(timing) {}

Slot Slots::Make(std::optional<absl::Time> opened) {
  return {absl::StrCat(prefix_, ++serial_), opened};
}

void Slots::Add(int count, std::optional<DeliveryId> delivery) {
  for (; count > 0; --count) slots_.emplace_back(Make(std::nullopt)).delivery = delivery;
}

void Slots::Assign(int count, DeliveryId delivery) {
  for (auto slot = slots_.rbegin(); slot != slots_.rend(); ++slot) {
    if (!slot->delivery && count-- > 0) slot->delivery = delivery;
  }
}

void Slots::Open(int count, absl::Time opened) {
  for (Slot& slot : slots_) {
    if (!slot.opened && count-- > 0) slot.opened = opened;
  }
}

void Slots::Fit(int count, int owed, absl::Time opened) {
  const auto unopened = [](const Slot& slot) { return !slot.opened; };
  const auto unowed = [&] {
    return static_cast<int>(std::ranges::count_if(slots_, unopened)) - owed;
  };
  const auto trim = [&](int most, auto matches) {
    most = std::min(most, static_cast<int>(slots_.size()) - count);
    if (most > 0)
      std::erase_if(slots_, [&](const Slot& slot) { return matches(slot) && most-- > 0; });
  };
  // First those of a growth that was refused. Then a new machine fills a slot without an error
  // before a failed one, whose failure the autoscaler has yet to act on.
  trim(unowed(), unopened);
  trim(INT32_MAX, [](const Slot& slot) { return slot.opened && !slot.error && !slot.delivery; });
  trim(INT32_MAX, [](const Slot& slot) { return slot.opened && !slot.error; });
  trim(INT32_MAX, [](const Slot& slot) { return slot.opened.has_value(); });
  trim(INT32_MAX, unopened);
  Open(unowed(), opened);
  while (static_cast<int>(slots_.size()) < count) slots_.push_back(Make(opened));
}

void Slots::AddLost(int count, const LaunchError& error, absl::Time now) {
  for (; count > 0; --count) {
    lost_.push_back({Make(std::nullopt), now + kLostSlotKeptFor});
    lost_.back().slot.error = error;
  }
}

void Slots::ExpireLost(absl::Time now) {
  std::erase_if(lost_, [&](const Lost& lost) { return lost.until <= now; });
}

template <typename Matches>
void Slots::MoveOut(Matches matches, std::vector<Slot>& taken) {
  for (Slot& slot : std::exchange(slots_, {})) {
    std::vector<Slot>& list = matches(slot) ? taken : slots_;
    list.push_back(std::move(slot));
  }
}

std::vector<Slot> Slots::Take(const std::set<std::string>& ids) {
  std::erase_if(lost_, [&](const Lost& lost) { return ids.contains(lost.slot.id); });
  std::vector<Slot> taken;
  MoveOut([&](const Slot& slot) { return ids.contains(slot.id); }, taken);
  return taken;
}

std::vector<Slot> Slots::TakeAtMost(int64_t count) {
  std::erase_if(lost_, [&](const Lost&) { return count-- > 0; });
  std::vector<Slot> taken;
  MoveOut([&](const Slot& slot) { return slot.error && count-- > 0; }, taken);
  MoveOut([&](const Slot&) { return count-- > 0; }, taken);
  return taken;
}

void Slots::PutBack(std::vector<Slot> slots) {
  for (Slot& slot : slots) {
    if (!slot.id.starts_with(prefix_)) slot.id = Make(std::nullopt).id;
    slots_.push_back(std::move(slot));
  }
}

void Slots::TakeOver(const Slots& last) {
  PutBack(last.slots_);
  current_failures_ = last.current_failures_;
  past_failures_ = last.past_failures_;
}

void Slots::TakeOverLost(const Slots& last) {
  lost_ = last.lost_;
  for (Lost& lost : lost_) lost.slot.id = Make(std::nullopt).id;
}

std::vector<SlotError> Slots::OnFailures(const std::vector<LaunchFailure>& failures,
                                         absl::Time now) {
  std::erase_if(past_failures_, [&](const auto& entry) { return entry.second <= now; });
  std::vector<SlotError> slot_errors;
  for (const LaunchFailure& failure : failures) {
    const bool past = past_failures_.contains(failure.id);
    if (!past) current_failures_.insert(failure.id);
    const absl::Time time = failure.ongoing && !past ? absl::InfiniteFuture() : failure.time;
    // OCI may date its end to the very second in which the next growth came.
    if (past && (!failure.ongoing || time == absl::InfinitePast())) continue;
    // OKE lists one failure for each slot, and the first already covers them all.
    if (!slot_errors.empty() && time <= slot_errors.back().time) continue;
    slot_errors.push_back({failure.error, time});
    for (Slot& slot : slots_) {
      if (!slot.error && slot_errors.back().Covers(slot)) slot.error = failure.error;
    }
  }
  return slot_errors;
}

void Slots::OnPoolFull(absl::Time now) {
  for (const std::string& id : std::exchange(current_failures_, {})) {
    past_failures_[id] = now + timing_.write_lag();
  }
}

std::vector<Slot> Slots::WithLost() const {
  std::vector<Slot> slots = slots_;
  for (const Lost& lost : lost_) slots.push_back(lost.slot);
  return slots;
}

}  // namespace provider
