#include "provider/model/description.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/model/kube/well_known.h"

namespace provider {

using base::JsonText;

std::optional<PoolKind> KindOf(const PoolId& id) {
  // Some environments append to the type's name.
  const absl::string_view type = ocisdk::OcidType(id.str());
  if (absl::StartsWith(type, "instancepool")) return PoolKind::kInstancePool;
  if (absl::StartsWith(type, "nodepool")) return PoolKind::kNodePool;
  return std::nullopt;
}

PoolSummary Summarize(const ocisdk::NodePool& pool) {
  return {
      .id = pool.id,
      .compartment = pool.compartment,
      .cluster = pool.cluster,
      .name = pool.name,
      .tags = pool.tags,
      .gone = pool.state == "DELETING" || pool.state == "DELETED",
      .fingerprint = absl::StrCat(
          pool.size.value_or(-1), " ", pool.state, " ", pool.shape, " ",
          pool.shape_config.ocpus.value_or(0), " ", pool.shape_config.memory_gb.value_or(0), " ",
          pool.boot_volume_gb.value_or(0), " ", pool.max_pods.value_or(0), " ",
          pool.kubernetes_version, " ", pool.image.str(), " ", pool.secondary_vnics.size(), " ",
          absl::StrJoin(pool.initial_labels, ",", absl::PairFormatter("="))),
      .size = pool.size.value_or(0),
      .broken = pool.state == "FAILED" && pool.size == 0 &&
                std::ranges::all_of(
                    pool.nodes, [](const ocisdk::Node& node) { return node.state == "DELETED"; }),
      .family_label =
          pool.initial_labels.contains(kFamilyLabel) ? pool.initial_labels.at(kFamilyLabel) : ""};
}

PoolDescription DescriptionOf(const ocisdk::NodePool& pool) {
  return {.kind = PoolKind::kNodePool,
          .shape_config = pool.shape_config,
          .placements = pool.placements,
          .image_id = pool.image,
          .image = {pool.image_name},
          .boot_volume_gb = pool.boot_volume_gb,
          .metadata = pool.metadata,
          .links = pool.links,
          .kubernetes_version = pool.kubernetes_version,
          .initial_labels = pool.initial_labels,
          .vcn_native = pool.vcn_native,
          .max_pods = pool.max_pods,
          .secondary_vnics = pool.secondary_vnics};
}

Revision RevisionOf(const PoolDescription& pool) {
  const ocisdk::MachineShape& shape = pool.shape;
  // Only an instance pool can turn multithreading off. Otherwise the CPUs follow the catalogue.
  const int vcpus = pool.kind == PoolKind::kInstancePool ? shape.vcpus : 0;
  return Revision::Of(
      JsonText(std::vector<JsonText>{SetupOf(pool), shape.name, shape.ocpus, shape.memory_gb, vcpus,
                                     pool.several_shapes || pool.several_sizes, pool.initial_labels,
                                     pool.boot_volume_gb})
          .str());
}

Revision SizingOf(PoolDescription pool) {
  pool.image_id = {};
  pool.kubernetes_version.clear();
  pool.metadata.erase("oke-k8version");
  return RevisionOf(pool);
}

std::optional<LaunchSpec> LaunchSpecOf(const PoolDescription& pool) {
  if (pool.several_shapes || pool.overridden) return std::nullopt;
  return LaunchSpec{pool.shape, pool.shape_config, pool.placements,
                    !pool.links.compute_clusters.empty()};
}

double ShareOfCores(const std::string& baseline) {
  return baseline == "BASELINE_1_8" ? 0.125 : baseline == "BASELINE_1_2" ? 0.5 : 1;
}

bool UsesSharedOnDemandHosts(const ocisdk::Placement& placement) {
  return placement.reservation.empty() && !placement.preemptible && !placement.constrained;
}

const char* CapacityTypeOf(const ocisdk::Placement& placement) {
  if (!placement.reservation.empty()) return "reserved";
  return placement.preemptible ? "preemptible" : "on-demand";
}

std::string ZoneOf(const std::string& availability_domain) {
  return availability_domain.substr(availability_domain.find(':') + 1);
}

std::set<std::string> ZonesOf(const std::vector<ocisdk::Placement>& placements) {
  std::set<std::string> zones;
  for (const ocisdk::Placement& placement : placements)
    zones.insert(ZoneOf(placement.availability_domain));
  return zones;
}

JsonText SetupOf(const PoolDescription& pool) {
  std::vector<JsonText> vnics;
  vnics.reserve(pool.secondary_vnics.size());
  for (const ocisdk::SecondaryVnic& vnic : pool.secondary_vnics) {
    vnics.push_back(
        JsonText::Object({{"ips", vnic.ip_count}, {"resources", vnic.application_resources}}));
  }
  return JsonText::Object({{"kind", NameOf(pool.kind)},
                           {"image", pool.image_id.str()},
                           {"metadata", pool.metadata},
                           {"kubernetes", pool.kubernetes_version},
                           {"vcnNative", pool.vcn_native},
                           {"maxPods", pool.max_pods},
                           {"vnics", vnics},
                           {"anyPreemptible", pool.AnyPreemptible()},
                           {"allPreemptible", pool.AllPreemptible()}});
}

JsonText SizeOf(const PoolDescription& pool) {
  return JsonText::Object({{"shape", pool.shape.name},
                           {"ocpus", pool.shape.ocpus},
                           {"vcpus", pool.shape.vcpus},
                           {"memory", pool.shape.memory_gb},
                           {"several", pool.several_shapes || pool.several_sizes}});
}

}  // namespace provider
