#include "provider/templates/profile.h"

#include "absl/strings/str_cat.h"
#include "provider/templates/capacity.h"
#include "provider/templates/node_labels.h"

namespace provider {
namespace {

using Warnings = std::vector<std::string>;

GpuOffer OfferOrPlainPlugin(const GpuHardware& gpus, const PoolSettings& settings,
                            Warnings& warnings) {
  const absl::StatusOr<GpuOffer> offer = OfferGpus(gpus, settings.gpu);
  if (offer.ok()) return *offer;
  warnings.push_back(absl::StrCat("ignoring the gpu settings, and offering any cards whole: ",
                                  offer.status().message()));
  return OfferGpus(gpus, {}).value_or(GpuOffer());
}

// The autoscaler holds a labelled node unready until it has a resource that it counts as a GPU.
void CheckGpuLabel(const std::string& label, const GpuHardware& gpus, NodeTemplate& node,
                   Warnings& warnings) {
  if (label.empty()) return;
  const auto has = [&](const char* name) {
    return node.allocatable.contains(name) && node.allocatable.at(name) > Quantity();
  };
  const bool counted = has("nvidia.com/gpu") || has("amd.com/gpu") || has("habana.ai/gaudi") ||
                       has("gpu.intel.com/xe");
  const bool labelled = node.labels.contains(label);
  if (labelled && !counted) {
    node.labels.erase(label);
    warnings.push_back(absl::StrCat(
        kDangerWarning, "its nodes carry the GPU label ", label,
        " but no resource that the autoscaler counts as a GPU. It will hold them unready, delete "
        "them, and may stop all scaling. Take the label off the pool, or change --gpu-label"));
  } else if (labelled && !has("nvidia.com/gpu")) {
    warnings.push_back(
        absl::StrCat("its nodes carry the GPU label ", label,
                     ", which is safe without nvidia.com/gpu only on autoscaler 1.34.3 or later"));
  } else if (!labelled && has("nvidia.com/gpu")) {
    warnings.push_back(absl::StrCat("its nodes lack the label ", label, "=",
                                    gpus.type.empty() ? "true" : gpus.type,
                                    ", so a late GPU driver can make the autoscaler buy a second "
                                    "node; add it to the pool's node labels"));
  }
}

// A template in the making, which remembers who last set each entry.
struct Draft {
  void Add(const std::string& origin, const NodeTemplate& part) {
    const auto overlay = [&](auto& values, auto& sources, const auto& over) {
      Overlay(values, over);
      for (const auto& entry : over) sources[entry.first] = origin;
    };
    overlay(node.labels, origins.labels, part.labels);
    overlay(node.taints, origins.taints, part.taints);
    overlay(node.capacity, origins.capacity, part.capacity);
    overlay(node.allocatable, origins.allocatable, part.allocatable);
    Overlay(node.annotations, part.annotations);
  }

  NodeTemplate node;
  TemplateOrigins origins;
};

Draft BuildTemplate(const PoolDescription& pool, const std::vector<SettingsLayer>& layers,
                    const Policy& policy, Warnings& warnings) {
  const PoolSettings settings = Merge(layers);
  const BootFacts boot = ReadBootFacts(pool.metadata);
  warnings.insert(warnings.end(), boot.warnings.begin(), boot.warnings.end());
  const bool oke_worker =
      settings.oke_worker.value_or(pool.kind == PoolKind::kNodePool || boot.joins_oke);
  const GpuHardware gpus = policy.catalog.GpusOf(pool.shape);
  const GpuOffer offer = OfferOrPlainPlugin(gpus, settings, warnings);

  Draft draft;
  NodeTemplate& node = draft.node;
  for (const auto& [name, figure] : CapacityOf(pool, boot)) {
    draft.Add(figure.origin, {.capacity = {{name, figure.amount}}});
  }
  draft.Add("the shape and the placement", MachineLabels(pool, policy.region, warnings));
  if (oke_worker) draft.Add("OKE", OkeLabels(pool, gpus, pool.vcn_native || boot.vcn_native));
  draft.Add(
      "the GPU stack",
      {.labels = offer.labels, .annotations = offer.annotations, .capacity = offer.resources});
  draft.Add("the pool's initial node labels", {.labels = pool.initial_labels});
  draft.Add("the machine's metadata or user data",
            {.labels = boot.kubelet.labels, .taints = boot.kubelet.taints});
  for (const auto& [origin, layer] : layers) {
    draft.Add(origin,
              {.labels = layer.labels, .taints = layer.taints, .capacity = layer.resources});
  }
  std::erase_if(node.labels,
                [](const auto& label) { return !CheckLabel(label.first, label.second).ok(); });

  for (const auto& [name, figure] : AllocatableOf(node.capacity, pool.shape, boot, oke_worker)) {
    draft.Add(figure.origin, {.allocatable = {{name, figure.amount}}});
  }
  for (const auto& [origin, layer] : layers) draft.Add(origin, {.allocatable = layer.allocatable});
  for (const auto& [name, amount] : settings.allocatable) {
    if (!node.capacity.contains(name) || node.capacity.at(name) < amount) {
      draft.Add("raised to the allocatable amount", {.capacity = {{name, amount}}});
    }
  }
  CheckGpuLabel(policy.settings.gpu_label, gpus, node, warnings);
  return draft;
}

}  // namespace

PoolProfile BuildProfile(const PoolSummary& summary,
                         const absl::StatusOr<PoolDescription>& description, const Policy& policy) {
  PoolProfile profile;
  const std::vector<SettingsLayer> layers =
      LayersFor(summary, policy.settings.rules, profile.warnings);
  const PoolSettings settings = Merge(layers);
  profile.options = settings.options;
  profile.check_capacity = settings.check_capacity.value_or(policy.settings.check_capacity);
  profile.paused = policy.settings.paused || settings.paused.value_or(false);
  profile.gpu = settings.gpu;
  if (settings.options.any()) {
    profile.warnings.emplace_back(
        "on autoscaler 1.35 and later any per-pool option takes away the pool's node start-up "
        "allowance, so a node that is slow to get ready can be bought again each loop");
  }
  if (description.ok()) {
    profile.node = BuildTemplate(*description, layers, policy, profile.warnings).node;
    profile.hourly_price = HourlyPrice(*description, policy.catalog.prices);
  } else {
    profile.node = description.status();
    profile.hourly_price = description.status();
    profile.warnings.push_back(absl::StrCat(kNoTemplateWarning, description.status().message()));
  }
  if (settings.hourly_price) profile.hourly_price = *settings.hourly_price;
  return profile;
}

TemplateOrigins ExplainTemplate(const PoolSummary& summary, const PoolDescription& description,
                                const Policy& policy) {
  Warnings ignored;
  return BuildTemplate(description, LayersFor(summary, policy.settings.rules, ignored), policy,
                       ignored)
      .origins;
}

}  // namespace provider
