// NVIDIA's or AMD's driver for Dynamic Resource Allocation. The Node gets no resource: the driver
// lists the cards in a ResourceSlice.
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/json_text.h"
#include "provider/gpu/stack.h"

namespace provider {
namespace {

using base::JsonText;

// What the catalogue does not know is left out.
struct Device {
  void Attribute(const char* name, const std::string& value, const char* type = "string") {
    if (!value.empty()) attributes[name] = JsonText::Object({{type, value}});
  }
  void Capacity(const char* name, const std::string& value) {
    if (!value.empty()) capacity[name] = JsonText::Object({{"value", value}});
  }

  std::map<std::string, JsonText> attributes;
  std::map<std::string, JsonText> capacity;
};

std::string LabelOf(const GpuModel& model, const char* key) {
  return model.labels.contains(key) ? model.labels.at(key) : "";
}

Device NvidiaDevice(const GpuModel& model) {
  Device device;
  device.Attribute("type", "gpu");
  device.Attribute("productName", model.product);
  // The label's "ada-lovelace" is the driver's "Ada Lovelace".
  std::vector<std::string> words =
      absl::StrSplit(LabelOf(model, "nvidia.com/gpu.family"), '-', absl::SkipEmpty());
  for (std::string& word : words) word[0] = absl::ascii_toupper(word[0]);
  device.Attribute("architecture", absl::StrJoin(words, " "));
  if (model.product.starts_with("NVIDIA ")) device.Attribute("brand", "Nvidia");
  const std::string major = LabelOf(model, "nvidia.com/gpu.compute.major");
  const std::string minor = LabelOf(model, "nvidia.com/gpu.compute.minor");
  if (!major.empty() && !minor.empty())
    device.Attribute("cudaComputeCapability", absl::StrCat(major, ".", minor, ".0"), "version");
  return device;
}

Device AmdDevice(const GpuModel& model) {
  Device device;
  device.Attribute("type", "amdgpu");
  device.Attribute("productName", LabelOf(model, "amd.com/gpu.product-name"));
  device.Attribute("family", LabelOf(model, "amd.com/gpu.family"));
  device.Capacity("computeUnits", LabelOf(model, "amd.com/gpu.cu-count"));
  device.Capacity("simdUnits", LabelOf(model, "amd.com/gpu.simd-count"));
  return device;
}

absl::StatusOr<GpuOffer> OfferDevices(const GpuHardware& hardware,
                                      const GpuSettings& /*settings*/) {
  if (hardware.cards == 0) return GpuOffer{};
  const GpuModel& model = hardware.model;
  const bool nvidia = model.vendor == GpuVendor::kNvidia;
  Device device = nvidia ? NvidiaDevice(model) : AmdDevice(model);
  if (model.memory_mib > 0) device.Capacity("memory", absl::StrCat(model.memory_mib, "Mi"));
  DraDevices dra{nvidia ? "gpu.nvidia.com" : "gpu.amd.com"};
  for (int i = 0; i < std::min(hardware.cards, kMostDevicesInASlice); ++i) {
    dra.devices.push_back(JsonText::Object({{"name", absl::StrCat("gpu-", i)},
                                            {"attributes", device.attributes},
                                            {"capacity", device.capacity}})
                              .str());
  }
  return GpuOffer{.discovered = nvidia ? NvidiaLabels(hardware) : model.labels,
                  .dra = std::move(dra)};
}

}  // namespace

// A real Node has one, and its GPUs keep the pods apart. The nodes that the autoscaler simulates
// all share the stand-in, so with one channel they would be bought singly.
DraDevices ComputeDomainChannels() {
  const JsonText attributes = JsonText::Object({{"type", JsonText::Object({{"string", "channel"}})},
                                                {"id", JsonText::Object({{"int", 0}})}});
  DraDevices dra{kComputeDomainDriver};
  for (int i = 0; i < kMostDevicesInASlice; ++i) {
    dra.devices.push_back(
        JsonText::Object({{"name", absl::StrCat("channel-", i)}, {"attributes", attributes}})
            .str());
  }
  return dra;
}

GpuStack DraStack() { return {"dra", {}, false, OfferDevices}; }

}  // namespace provider
