// HAMi on NVIDIA cards: pods ask for a share of a card's memory and cores.
#include "provider/gpu/inventory.h"
#include "provider/gpu/stack.h"

namespace provider {
namespace {

absl::StatusOr<GpuOffer> OfferHami(const GpuHardware& hardware, const GpuSettings& settings) {
  const int memory = settings.Count("memory", hardware.model.memory_mib);
  if (memory == 0) {
    return absl::InvalidArgumentError(
        "this GPU's memory is not in the catalogue; set memory, in MiB");
  }
  const std::string& product = hardware.model.product;
  const InventoryCard card{
      .id = "GPU-",
      .count = settings.Count("split", 10),
      .memory_mib = static_cast<int>(memory * settings.Factor("memoryScaling")),
      .cores = static_cast<int>(100 * settings.Factor("coreScaling")),
      .type = product.starts_with("NVIDIA") ? product : "NVIDIA-" + product,
      .mode = "hami-core"};
  const int memory_factor = settings.Count("memoryFactor", 1);
  GpuOffer offer{.resources = InventoryTotals(std::vector(hardware.cards, card), memory_factor),
                 .discovered = NvidiaLabels(hardware),
                 .annotations = {{kNvidiaInventory, EncodeInventory(card, hardware.cards)}}};
  offer.resources["nvidia.com/gpu"] = Quantity::Units(int64_t{hardware.cards} * card.count);
  return offer;
}

}  // namespace

GpuStack HamiStack() {
  using enum GpuStack::Kind;
  return {"hami",
          {{"split", kCount},
           {"memory", kCount},
           {"memoryScaling", kFactor},
           {"coreScaling", kFactor},
           {"memoryFactor", kCount},
           {"publish", kFlag}},
          true,
          OfferHami};
}

}  // namespace provider
