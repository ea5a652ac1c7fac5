#include "provider/families/inheritance.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"

namespace provider {
namespace {

// OCI allows ten, and two are ours.
constexpr int kFreeformTagsCopied = 8;

}  // namespace

Labels InheritedLabels(const ocisdk::NodePool& base, const ocisdk::MachineShape& shape,
                       const Config& config) {
  Labels labels = base.initial_labels;
  for (const char* key : {"name", "oke.oraclecloud.com/pool.name"}) {
    if (labels.contains(key) && labels.at(key) == base.name) labels.erase(key);
  }
  if (shape.name == base.shape) return labels;
  const std::string& gpu_label = config.settings.gpu_label;
  const bool labels_gpus = labels.erase(gpu_label) > 0;
  std::erase_if(labels, [&](const auto& label) {
    return label.second == base.shape || DependsOnShape(label.first);
  });
  if (const GpuHardware gpus = config.catalog.GpusOf(shape);
      labels_gpus && gpus.cards > 0 && gpus.model.vendor == GpuVendor::kNvidia)
    labels[gpu_label] = gpus.type.empty() ? "true" : gpus.type;
  return labels;
}

ocisdk::Tags InheritedTags(const PoolSummary& base, const Settings& settings) {
  ocisdk::Tags tags;
  int freeform = 0;
  for (const auto& [key, value] : base.tags) {
    const std::string lower = absl::AsciiStrToLower(key);
    const bool discovers = std::ranges::any_of(
        settings.discovery,
        [&name = key](const DiscoverySpec& spec) { return spec.tags.contains(name); });
    // OCI fills Oracle-Tags in by itself, with who made the resource and when.
    if (discovers || value == base.name || lower == "minsize" || lower == "maxsize" ||
        lower.starts_with("cluster-autoscaler/") || lower.starts_with("oci-autoscaler-") ||
        lower.starts_with("oracle-tags.")) {
      continue;
    }
    if (absl::StrContains(key, '.') || ++freeform <= kFreeformTagsCopied) tags[key] = value;
  }
  return tags;
}

ocisdk::Tags DescribingTags(const PoolSummary& base, bool same_machine, const Settings& settings) {
  ocisdk::Tags tags = base.tags;
  std::erase_if(tags, [&](const auto& tag) {
    return !same_machine &&
           absl::StartsWithIgnoreCase(tag.first, "cluster-autoscaler/node-template/resources");
  });
  PoolSettings declared;
  for (const PoolRule& rule : settings.rules) {
    if (!rule.IsShared() && rule.Matches(base)) declared.Apply(rule.settings);
  }
  // The tilde sorts them last, since the YAML file wins over tags.
  if (!declared.labels.empty())
    tags["cluster-autoscaler/node-template/label/~base"] =
        absl::StrJoin(declared.labels, ",", absl::PairFormatter("="));
  if (!declared.taints.empty()) {
    tags["cluster-autoscaler/node-template/taint/~base"] =
        absl::StrJoin(declared.taints, ",",
                      [](std::string* out, const auto& taint) { *out += FormatTaint(taint); });
  }
  return tags;
}

}  // namespace provider
