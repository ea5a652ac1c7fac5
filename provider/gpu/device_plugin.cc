// The vendor's own device plugin, with whole cards.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "provider/gpu/stack.h"

namespace provider {
namespace {

absl::StatusOr<GpuOffer> OfferWholeCards(const GpuHardware& hardware, const GpuSettings& settings) {
  if (hardware.cards == 0) return GpuOffer{};
  const int64_t partitions = settings.Count("partitions", 1);
  if (hardware.model.vendor == GpuVendor::kNvidia) {
    if (partitions != 1)
      return absl::InvalidArgumentError("only AMD cards have partitions; use MIG");
    return GpuOffer{.resources = {{"nvidia.com/gpu", Quantity::Units(hardware.cards)}},
                    .discovered = NvidiaLabels(hardware)};
  }
  if (8 % partitions != 0)
    return absl::InvalidArgumentError("an AMD card has 1, 2, 4 or 8 partitions");
  // The labeller describes partitions, not cards, and we have no figures for those.
  return GpuOffer{.resources = {{"amd.com/gpu", Quantity::Units(hardware.cards * partitions)}},
                  .discovered = partitions == 1 ? hardware.model.labels : Labels()};
}

}  // namespace

Labels NvidiaLabels(const GpuHardware& hardware) {
  const GpuModel& model = hardware.model;
  Labels labels = {{"nvidia.com/gpu.present", "true"},
                   {"nvidia.com/gpu.count", absl::StrCat(hardware.cards)},
                   {"nvidia.com/gpu.replicas", "1"},
                   {"nvidia.com/gpu.sharing-strategy", "none"}};
  if (!model.product.empty()) {
    labels["nvidia.com/gpu.product"] = absl::StrReplaceAll(model.product, {{" ", "-"}});
  }
  if (model.memory_mib > 0) labels["nvidia.com/gpu.memory"] = absl::StrCat(model.memory_mib);
  if (!model.mig.empty()) labels["nvidia.com/mig.capable"] = "true";
  Overlay(labels, model.labels);
  return labels;
}

GpuStack DevicePluginStack() {
  return {"device-plugin", {{"partitions", GpuStack::Kind::kCount}}, false, OfferWholeCards};
}

}  // namespace provider
