#include "provider/offerings/offering.h"

#include <algorithm>

namespace provider {

const Offering* FindOffering(const Offerings& offerings, const GroupId& group) {
  const auto found = offerings.find(group);
  return found == offerings.end() ? nullptr : &found->second;
}

Offering OfferingOf(const GroupView& group, const Room& room, const Availability& availability,
                    const Allowance& allowance) {
  const absl::StatusOr<double>& price = group.profile->hourly_price;
  const Usage& usage = group.profile->usage;
  Offering offering{.name = group.name,
                    .price = price.ok() ? std::optional(*price) : std::nullopt,
                    .priority = group.profile->priority,
                    .room = room,
                    .availability = availability,
                    .boot_volume_price = group.profile->boot_volume_price,
                    .gpus = usage.gpus != kUnbounded ? static_cast<int>(usage.gpus) : 0,
                    .allowed = allowance.For(usage)};
  if (room.headroom && room.headroom->machines == 0)
    offering.availability = {Availability::Level::kShort,
                             room.headroom->Describe() + " has no room", availability.last_short};
  return offering;
}

int MaxSizeOf(const GroupView& group, const std::optional<Headroom>& headroom) {
  const SizeRange& limits = group.limits;
  if (!headroom || headroom->machines >= limits.max - group.target) return limits.max;
  // Such a group buys exactly its maximum, so a part of it would be useless.
  const bool whole = group.profile->options.zero_or_max.value_or(false);
  if (headroom->on_trial) return whole ? limits.max : std::max(limits.min, group.target + 1);
  return std::max(limits.min, group.target + (whole ? 0 : headroom->machines));
}

}  // namespace provider
