#include "provider/config/catalog.h"

#include "absl/strings/match.h"
#include "base/status.h"
#include "provider/config/yaml.h"

namespace provider {
namespace {

constexpr std::pair<const char*, const char*> kBuiltIn[] = {
#include "builtin_catalog.inc"
};

// True for `first`, false for `second`.
bool Either(const Yaml& yaml, const std::string& first, const std::string& second) {
  if (yaml.String() != first && yaml.String() != second) {
    yaml.Check(absl::InvalidArgumentError("expected " + first + " or " + second));
  }
  return yaml.String() == first;
}

GpuModel ReadModel(const Yaml& yaml) {
  yaml.Only({"vendor", "product", "memoryMiB", "labels", "mig"});
  GpuModel model{
      .vendor = Either(yaml["vendor"], "nvidia", "amd") ? GpuVendor::kNvidia : GpuVendor::kAmd,
      .product = yaml["product"].String(),
      .memory_mib = std::min(yaml["memoryMiB"].Count().value_or(0), 1'000'000),
      .labels = yaml["labels"].StringMap()};
  for (const auto& [key, value] : model.labels) yaml["labels"].Check(CheckLabel(key, value));
  for (const auto& [profile, count] : yaml["mig"].Members())
    model.mig[profile] = count.Count().value_or(0);
  return model;
}

void ReadPrices(const Yaml& yaml, PriceList& prices) {
  for (const auto& [shape, rates] : yaml["prices"].Members()) {
    if (rates.Only({"ocpu", "gb", "gpu", "nvmeTb"}).Members().empty()) {
      rates.Check(absl::InvalidArgumentError("give at least one rate"));
    }
    prices.shapes[shape] = {rates["ocpu"].Number().value_or(0), rates["gb"].Number().value_or(0),
                            rates["gpu"].Number().value_or(0),
                            rates["nvmeTb"].Number().value_or(0)};
  }
  Overlay(prices.unpriced, yaml["unpriced"].StringMap());
  prices.preemptible_factor =
      yaml["preemptibleFactor"].Number().value_or(prices.preemptible_factor);
  prices.boot_volume_gb_month =
      yaml["bootVolumePerGbMonth"].Number().value_or(prices.boot_volume_gb_month);
  const Yaml pods = yaml["podPrices"].Only({"vcpu", "gb", "gpu"});
  prices.pods = {pods["vcpu"].Number().value_or(prices.pods.vcpu),
                 pods["gb"].Number().value_or(prices.pods.gb),
                 pods["gpu"].Number().value_or(prices.pods.gpu)};
}

absl::Status Extend(Catalog& catalog, const absl::StatusOr<Yaml>& file) {
  RETURN_IF_ERROR(file.status());
  const Yaml& yaml =
      file->Only({"source", "date", "processors", "gpuShapes", "rdmaVfs", "gpus", "prices",
                  "unpriced", "preemptibleFactor", "bootVolumePerGbMonth", "podPrices"});
  for (const auto& [shape, entry] : yaml["processors"].Members()) {
    entry.Only({"architecture", "vcpusPerOcpu"});
    catalog.processors[shape] = {Either(entry["architecture"], "amd64", "arm64")
                                     ? ocisdk::Architecture::kAmd64
                                     : ocisdk::Architecture::kArm64,
                                 Either(entry["vcpusPerOcpu"], "1", "2") ? 1 : 2};
  }
  for (const auto& [type, entry] : yaml["gpus"].Members()) catalog.gpus[type] = ReadModel(entry);
  for (const auto& [shape, type] : yaml["gpuShapes"].Members()) {
    if (!catalog.gpus.contains(type.String())) {
      type.Check(absl::InvalidArgumentError("no such GPU type; describe it under gpus"));
    }
    catalog.gpu_shapes[shape] = type.String();
  }
  for (const auto& [shape, count] : yaml["rdmaVfs"].Members())
    catalog.rdma_vfs[shape] = count.Count().value_or(0);
  ReadPrices(yaml, catalog.prices);
  return yaml.status();
}

}  // namespace

GpuHardware Catalog::GpusOf(const ocisdk::MachineShape& shape) const {
  const int* listed = ocisdk::FindForShape(rdma_vfs, shape.name);
  const int vfs = listed != nullptr ? *listed : 0;
  if (const std::string* type = ocisdk::FindForShape(gpu_shapes, shape.name)) {
    return {shape.gpus, *type, gpus.at(*type), vfs};
  }
  const bool amd =
      absl::StrContains(shape.gpu_description, "AMD") || absl::StrContains(shape.name, ".MI");
  return {shape.gpus, "", {amd ? GpuVendor::kAmd : GpuVendor::kNvidia}, vfs};
}

absl::StatusOr<Catalog> LoadCatalog(const std::string& user_file, const std::string& key) {
  Catalog catalog;
  for (const auto& [name, text] : kBuiltIn)
    RETURN_IF_ERROR(Extend(catalog, Yaml::Parse(text, name)));
  if (user_file.empty()) return catalog;
  ASSIGN_OR_RETURN(const Yaml own, Yaml::Load(user_file));
  RETURN_IF_ERROR(Extend(catalog, key.empty() ? own : own[key]));
  return catalog;
}

}  // namespace provider
