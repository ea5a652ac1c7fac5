// Biren cards through HAMi. No OCI shape is known to have them, so the user declares the cards.
#include "absl/strings/str_cat.h"
#include "provider/gpu/inventory.h"
#include "provider/gpu/stack.h"

namespace provider {
namespace {

absl::StatusOr<GpuOffer> OfferBiren(const GpuHardware& hardware, const GpuSettings& settings) {
  const int cards = settings.Count("count", std::max(1, hardware.cards));
  const int split = settings.Count("split", 1);
  if (cards > 64)
    return absl::InvalidArgumentError("count is the cards in one machine, at most 64");
  if (split != 1 && split != 2 && split != 4) {
    return absl::InvalidArgumentError("a Biren card splits into 1, 2 or 4");
  }
  const InventoryCard part{.id = "Biren-",
                           .count = 1,
                           .memory_mib = settings.Count("memory", 65024) / split,
                           .type = settings.Text("type", "Biren")};
  const std::string resource =
      split == 1 ? "birentech.com/gpu" : absl::StrCat("birentech.com/1-", split, "-gpu");
  return GpuOffer{.resources = {{resource, Quantity::Units(int64_t{cards} * split)}},
                  .annotations = {{kBirenInventory, EncodeInventory(part, cards * split)}}};
}

}  // namespace

GpuStack BirenStack() {
  using enum GpuStack::Kind;
  return {"biren",
          {{"count", kCount}, {"type", kText}, {"memory", kCount}, {"split", kCount}},
          false,
          OfferBiren};
}

}  // namespace provider
