// NVIDIA's time-slicing and MPS, which both offer each card several times.
#include "provider/gpu/stack.h"

namespace provider {
namespace {

absl::StatusOr<GpuOffer> Offering(const GpuHardware& hardware, const GpuSettings& settings) {
  const int64_t replicas = settings.Count("replicas", 0);
  if (replicas < 2) return absl::InvalidArgumentError("sharing needs at least 2 replicas");
  const bool renamed = settings.Flag("rename");
  GpuOffer offer{.resources = {{renamed ? "nvidia.com/gpu.shared" : "nvidia.com/gpu",
                                Quantity::Units(hardware.cards * replicas)}},
                 .discovered = NvidiaLabels(hardware)};
  Labels& labels = offer.discovered;
  labels["nvidia.com/gpu.replicas"] = std::to_string(replicas);
  labels["nvidia.com/gpu.sharing-strategy"] = settings.Text("stack");
  if (settings.Text("stack") == "mps") labels["nvidia.com/mps.capable"] = "true";
  if (!renamed && !hardware.model.product.empty()) labels["nvidia.com/gpu.product"] += "-SHARED";
  return offer;
}

GpuStack Sharing(const char* name) {
  return {name,
          {{"replicas", GpuStack::Kind::kCount, true}, {"rename", GpuStack::Kind::kFlag}},
          true,
          Offering};
}

}  // namespace

GpuStack TimeSlicingStack() { return Sharing("time-slicing"); }
GpuStack MpsStack() { return Sharing("mps"); }

}  // namespace provider
