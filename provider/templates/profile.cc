#include "provider/templates/profile.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/model/kube/well_known.h"
#include "provider/templates/capacity.h"
#include "provider/templates/correction.h"
#include "provider/templates/node_labels.h"
#include "provider/templates/root_disk.h"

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
void CheckGpuLabel(const Settings& settings, const GpuHardware& gpus, NodeTemplate& node,
                   PoolProfile& profile) {
  const std::string& label = settings.gpu_label;
  if (label.empty()) return;
  const bool labelled = node.labels.contains(label);
  const bool nvidia = AmountOf(node.allocatable, "nvidia.com/gpu") > Quantity();
  if (labelled && !HasCountedGpu(node.allocatable)) {
    node.labels.erase(label);
    profile.useless = absl::StrCat(
        "its nodes carry the GPU label ", label,
        " but no resource that the autoscaler counts as a GPU, so it will hold them unready");
    profile.errors.push_back(profile.useless +
                             ". The pool is not grown. Take the label off it, declare its GPU "
                             "stack, or change --gpu-label");
  } else if (labelled && !nvidia) {
    profile.warnings.push_back(
        absl::StrCat("its nodes carry the GPU label ", label,
                     ", which is safe without nvidia.com/gpu only on autoscaler 1.34.3 or later"));
  } else if (!labelled && nvidia && !settings.has_kubernetes()) {
    profile.warnings.push_back(absl::StrCat(
        "its nodes lack the label ", label, "=", gpus.type.empty() ? "true" : gpus.type,
        ", so a late GPU driver can make the autoscaler buy a second "
        "node; add it to the pool's node labels, or give the provider Kubernetes access"));
  }
}

std::vector<DraDevices> DriversOf(const GpuOffer& offer, const GpuHardware& gpus,
                                  const GpuSettings& settings,
                                  const std::optional<Learnt>& learnt) {
  std::vector<DraDevices> drivers;
  if (offer.dra) {
    DraDevices& cards = drivers.emplace_back(*offer.dra);
    if (learnt && learnt->exact && !learnt->devices.empty())
      cards.catalogued = std::exchange(cards.devices, learnt->devices);
  }
  if (settings.Flag("computeDomains") && gpus.cards > 0 && gpus.model.vendor == GpuVendor::kNvidia)
    drivers.push_back(ComputeDomainChannels());
  return drivers;
}

void AddRdma(const PoolDescription& pool, const GpuHardware& gpus, const PoolSettings& settings,
             Draft& draft, Warnings& warnings) {
  constexpr char kResource[] = "nvidia.com/rdma-vf";
  if (!settings.gpu.Flag("networkOperator") || settings.resources.contains(kResource)) return;
  if (gpus.rdma_vfs > 0) {
    draft.Add("the network operator", {.capacity = {{kResource, Quantity::Units(gpus.rdma_vfs)}}});
  } else if (gpus.cards > 0 && pool.shape.name.starts_with("BM.")) {
    warnings.push_back(absl::StrCat("the catalogue does not know how many ", kResource, " a ",
                                    base::Printable(pool.shape.name),
                                    " has; declare them under resources"));
  }
}

// What the boot script leaves in doubt. None quotes it, since it holds secrets.
void WarnOfGuesses(const PoolDescription& pool, const BootFacts& boot, const PoolSettings& settings,
                   Warnings& warnings) {
  const auto warn = [&](absl::string_view problem, absl::string_view what) {
    warnings.push_back(
        absl::StrCat(problem, "; declare ", what,
                     " in tags or --config, or let it be learnt from the first Node"));
  };
  const auto declared = [&](const char* name) {
    return settings.resources.contains(name) || settings.allocatable.contains(name);
  };
  if (boot.opaque)
    warn("nothing could be inferred from the user data",
         "any labels, taints or reservations that it sets");
  if (boot.in_doubt) {
    warn(
        "some kubelet settings in the metadata or user data are malformed, conditional or computed "
        "at boot, and could not be inferred",
        "them");
  }
  for (const std::string& name : boot.unread) {
    if (name.ends_with("hugepages") && (declared("hugepages-2Mi") || declared("hugepages-1Gi")))
      continue;
    warn(absl::StrCat("the user data sets ", name, ", which the template does not follow"),
         "its effect");
  }
  if (boot.root == RootGrowth::Result::kInDoubt && !ImageGrowsRoot(pool.image) &&
      !declared("ephemeral-storage")) {
    warn(
        "the user data may not grow the root before the kubelet measures it, so the template has "
        "the small root",
        "ephemeral-storage");
  }
}

void WarnOfSeveralZones(const PoolDescription& pool, Warnings& warnings) {
  const std::set<std::string> zones = ZonesOf(pool.placements);
  if (zones.size() < 2) return;
  warnings.push_back(absl::StrCat(
      "the pool spans ", zones.size(), " availability domains and its template names only ",
      base::Printable(*zones.begin()),
      "; pods bound to another can wake it only if the provider has Kubernetes access"));
}

Draft BuildTemplate(const PoolDescription& pool, const BootFacts& boot,
                    const std::vector<SettingsLayer>& layers, const Config& config,
                    const std::optional<Learnt>& learnt, PoolProfile& profile) {
  Warnings& warnings = profile.warnings;
  // These no longer matter once a fresh Node of this very kind has been seen.
  Warnings guesses;
  const PoolSettings settings = Merge(layers);
  WarnOfGuesses(pool, boot, settings, guesses);
  const bool oke_worker =
      settings.oke_worker.value_or(pool.kind == PoolKind::kNodePool || boot.joins_oke);
  const GpuHardware gpus = config.catalog.GpusOf(pool.shape);
  const GpuOffer offer = OfferOrPlainPlugin(gpus, settings, warnings);

  profile.drivers = DriversOf(offer, gpus, settings.gpu, learnt);
  if (!profile.drivers.empty() && !config.settings.has_kubernetes()) {
    warnings.emplace_back(
        "a resource claim cannot wake it from zero without Kubernetes access; give --in-cluster");
  }

  Draft draft;
  NodeTemplate& node = draft.node;
  for (const auto& [name, figure] : CapacityOf(pool, boot)) {
    draft.Add(figure.origin, {.capacity = {{name, figure.amount}}});
  }
  draft.Add("the shape, the image and the placement", MachineLabels(pool, config.region));
  if (oke_worker)
    draft.Add("OKE", OkeLabels(pool, gpus, pool.vcn_native || boot.vcn_native, guesses));
  const NodeTemplate stack{
      .labels = offer.labels, .annotations = offer.annotations, .capacity = offer.resources};
  draft.Add("the GPU stack", stack);
  draft.Add("the pool's initial node labels", {.labels = pool.initial_labels});
  draft.Add("the machine's metadata or user data",
            {.labels = boot.kubelet.labels, .taints = boot.kubelet.taints});
  if (learnt) {
    const bool gpus_declared = !settings.gpu.Text("stack", settings.gpu.Text("partitions")).empty();
    CorrectInferences(*learnt, gpus_declared, draft);
    draft.Add("the GPU stack", gpus_declared ? stack : NodeTemplate{.labels = offer.labels});
    draft.Add("the pool's initial node labels", {.labels = pool.initial_labels});
  }
  AddRdma(pool, gpus, settings, draft, warnings);
  if (!learnt || !learnt->exact || learnt->fresh_nodes == 0)
    warnings.insert(warnings.begin(), guesses.begin(), guesses.end());
  std::erase_if(node.taints, [&](const auto& taint) {
    return IsStartupTaint(taint.first.first, config.settings.startup_taints);
  });
  for (const auto& [origin, layer] : layers) {
    draft.Add(origin,
              {.labels = layer.labels, .taints = layer.taints, .capacity = layer.resources});
  }
  const auto spreads = [](const ocisdk::Placement& one) { return one.fault_domains.size() != 1; };
  if (std::ranges::any_of(pool.placements, spreads) && node.labels.erase(kFaultDomainLabel) > 0) {
    warnings.push_back(
        absl::StrCat("ignoring the label ", kFaultDomainLabel,
                     ", since OCI may put a node in any of the pool's fault domains"));
  }
  std::erase_if(node.labels,
                [](const auto& label) { return !CheckLabel(label.first, label.second).ok(); });

  for (const auto& [name, figure] : AllocatableOf(node.capacity, pool.shape, boot, oke_worker)) {
    draft.Add(figure.origin, {.allocatable = {{name, figure.amount}}});
  }
  if (learnt) CorrectAllocatable(*learnt, draft);
  for (const auto& [origin, layer] : layers) draft.Add(origin, {.allocatable = layer.allocatable});
  for (const auto& [name, amount] : settings.allocatable) {
    if (!node.capacity.contains(name) || node.capacity.at(name) < amount) {
      draft.Add("raised to the allocatable amount", {.capacity = {{name, amount}}});
    }
  }
  CheckGpuLabel(config.settings, gpus, node, profile);
  if (learnt) {
    profile.differences =
        DifferencesFrom(*learnt, node, pool.initial_labels, config.settings.startup_taints);
    CorrectDeclarations(*learnt, draft);
  }
  profile.compute_cluster = ComputeClusterLabelOf(pool);
  if (!profile.compute_cluster.empty() && config.settings.has_kubernetes() &&
      config.settings.patch_nodes)
    draft.Add("the pool's compute cluster",
              {.labels = {{kComputeClusterLabel, profile.compute_cluster}}});
  return draft;
}

}  // namespace

PoolProfile BuildProfile(const PoolSummary& summary,
                         const absl::StatusOr<PoolDescription>& description, const Config& config,
                         const std::optional<Learnt>& learnt, const BootReader& read_boot) {
  PoolProfile profile;
  const std::vector<SettingsLayer> layers =
      LayersFor(summary, config.settings.rules, profile.warnings);
  const PoolSettings settings = Merge(layers);
  profile.options = settings.options;
  profile.priority = settings.priority.value_or(0);
  profile.check_capacity = settings.check_capacity.value_or(config.settings.check_capacity);
  profile.paused = config.settings.paused || settings.paused.value_or(false);
  profile.all_or_nothing = settings.all_or_nothing.value_or(false);
  if (settings.options.zero_or_max.value_or(false)) {
    profile.warnings.emplace_back(
        "with zeroOrMaxNodeScaling the autoscaler deletes every node, undrained, when one machine "
        "is lost and cannot be replaced; allOrNothing gives back only a growth that falls short");
  }
  profile.replace =
      WithMoveBack(settings.replace.value_or(nullptr), summary, config.settings.move_back);
  if (profile.replace && !config.settings.has_kubernetes()) {
    profile.replace = nullptr;
    profile.warnings.emplace_back(
        "no node is replaced or moved back without Kubernetes access; give --in-cluster");
  }
  if (settings.gpu.Text("stack") == "hami" && settings.gpu.Text("publish") != "false")
    profile.hami_totals = settings.gpu.Count("memoryFactor", 1);
  // A pool that comes and goes whole has no use for parts.
  profile.split_outdated =
      config.settings.split_outdated && !settings.options.zero_or_max.value_or(false);
  if (config.settings.learns_templates()) profile.differences.emplace();
  if (description.ok()) {
    profile.node = BuildTemplate(*description, read_boot(description->metadata), layers, config,
                                 learnt, profile)
                       .node;
    if (!config.settings.has_kubernetes()) WarnOfSeveralZones(*description, profile.warnings);
    profile.revision = RevisionOf(*description);
    profile.sizing = SizingOf(*description);
    profile.initial_labels = description->initial_labels;
    profile.launch_spec = LaunchSpecOf(*description);
    profile.zones = ZonesOf(description->placements);
    profile.awaits_sample =
        config.settings.learns_templates() &&
        (!learnt || learnt->fresh_nodes == 0 || (!learnt->exact && description->Type()));
    profile.hourly_price = HourlyPrice(*description, config.catalog.prices);
    profile.boot_volume_price = BootVolumePrice(*description, config.catalog.prices);
  } else {
    profile.node = description.status();
    profile.hourly_price = description.status();
    profile.errors.push_back(absl::StrCat("no template, so it cannot scale from zero: ",
                                          description.status().message()));
  }
  if (settings.hourly_price) profile.hourly_price = *settings.hourly_price;
  if (description.ok()) profile.usage = UsageOf(description->shape, profile.hourly_price);
  return profile;
}

TemplateOrigins ExplainTemplate(const PoolSummary& summary, const PoolDescription& description,
                                const Config& config, const std::optional<Learnt>& learnt) {
  PoolProfile ignored;
  return BuildTemplate(description, ReadBootFacts(description.metadata),
                       LayersFor(summary, config.settings.rules, ignored.warnings), config, learnt,
                       ignored)
      .origins;
}

}  // namespace provider
