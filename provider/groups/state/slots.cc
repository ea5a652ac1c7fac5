#include "provider/groups/state/slots.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace provider {
namespace {

constexpr char kScheme[] = "oci-slot://";

}  // namespace

std::optional<PoolId> PoolOfSlot(absl::string_view id) {
  if (!absl::ConsumePrefix(&id, kScheme)) return std::nullopt;
  return PoolId(id.substr(0, id.find('/')));
}

Slots::Slots(const PoolId& pool, absl::string_view run)
    : prefix_(absl::StrCat(kScheme, pool.str(), "/", run, "-")) {}

Slot Slots::Make(std::optional<absl::Time> opened) {
  return {absl::StrCat(prefix_, ++serial_), opened};
}

std::optional<Slot> Slots::Take(const std::string& id) {
  const auto found = std::ranges::find(slots_, id, &Slot::id);
  if (found == slots_.end()) return std::nullopt;
  Slot slot = std::move(*found);
  slots_.erase(found);
  return slot;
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
    std::erase_if(slots_, [&](const Slot& slot) { return matches(slot) && most-- > 0; });
  };
  // First those of a growth that was refused; then a new machine fills a hopeful slot before a
  // failed one, whose failure the autoscaler has yet to act on.
  trim(unowed(), unopened);
  trim(INT32_MAX, [](const Slot& slot) { return slot.opened && !slot.error; });
  trim(INT32_MAX, [](const Slot& slot) { return slot.opened.has_value(); });
  trim(INT32_MAX, unopened);
  Open(unowed(), opened);
  while (static_cast<int>(slots_.size()) < count) Add(Make(opened));
}

void Slots::Blame(const LaunchError& error, absl::Time time) {
  for (Slot& slot : slots_) {
    if (!slot.error && slot.opened && *slot.opened <= time) slot.error = error;
  }
}

}  // namespace provider
