// tensor-fusion. Its pods ask only for an identity token; TFLOPS and VRAM never reach a Node.
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "provider/gpu/stack.h"

namespace provider {
namespace {

absl::StatusOr<GpuOffer> OfferTensorFusion(const GpuHardware& hardware,
                                           const GpuSettings& settings) {
  const std::string version = settings.Text("version", "2");
  const std::vector<std::string> parts = absl::StrSplit(absl::StripPrefix(version, "v"), '.');
  int major = 0;
  int minor = 0;
  if (!absl::SimpleAtoi(parts[0], &major) ||
      (major < 2 && (parts.size() < 2 || !absl::SimpleAtoi(parts[1], &minor)))) {
    return absl::InvalidArgumentError("version must be tensor-fusion's, such as 2 or 1.55");
  }
  // The label by which it adopts nodes.
  GpuOffer offer{.labels = {{"nvidia.com/gpu.present", "true"}},
                 .discovered = NvidiaLabels(hardware)};
  if (major >= 2) {
    for (int index = 0; index < 16; ++index) {
      offer.resources[absl::StrCat("tensor-fusion.ai/index_", absl::Hex(index))] =
          Quantity::Units(36);
    }
  } else if (major == 1 && minor >= 49) {
    offer.resources["tensor-fusion.ai/index"] = Quantity::Units(512);
  }
  if (settings.Flag("devicePlugin"))
    offer.resources["nvidia.com/gpu"] = Quantity::Units(hardware.cards);
  return offer;
}

}  // namespace

GpuStack TensorFusionStack() {
  return {"tensor-fusion",
          {{"version", GpuStack::Kind::kText}, {"devicePlugin", GpuStack::Kind::kFlag}},
          true,
          OfferTensorFusion};
}

}  // namespace provider
