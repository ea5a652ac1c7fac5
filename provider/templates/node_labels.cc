#include "provider/templates/node_labels.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

void MarkPreemptible(const PoolDescription& pool, NodeTemplate& node,
                     std::vector<std::string>& warnings) {
  constexpr char kPreemptible[] = "oci.oraclecloud.com/oke-is-preemptible";
  // In a mixed pool a pod must tolerate the taint, and cannot count on the label.
  bool label = pool.AllPreemptible();
  bool taint = pool.AnyPreemptible();
  if (pool.kind == PoolKind::kInstancePool) {
    // OKE sets this key for its own nodes, and Oracle's Karpenter provider for self-managed ones.
    const auto asked = pool.metadata.find("oke-is-preemptible");
    label = asked != pool.metadata.end() && asked->second == "true";
    if (asked != pool.metadata.end()) {
      taint = label;
    } else if (taint) {
      warnings.emplace_back(
          "its machines are preemptible and their metadata lacks oke-is-preemptible, so they may "
          "not get OKE's taint, which the template has; set that key to true or false");
    }
  }
  if (label) node.labels[kPreemptible] = "true";
  if (taint) node.taints[{kPreemptible, "NoSchedule"}] = "present";
}

}  // namespace

std::string OperatingSystemOf(const ocisdk::Image& image) {
  const bool named_only = image.operating_system.empty() || image.operating_system == "Custom";
  const std::string text = absl::AsciiStrToLower(named_only ? image.name : image.operating_system);
  for (const char* system : {"windows", "freebsd", "solaris"}) {
    if (absl::StrContains(text, system)) return system;
  }
  return "linux";
}

NodeTemplate MachineLabels(const PoolDescription& pool, const std::string& region) {
  NodeTemplate node;
  const auto set = [&](const char* key, const char* legacy_key, const std::string& value) {
    node.labels[key] = node.labels[legacy_key] = value;
  };
  set("kubernetes.io/os", "beta.kubernetes.io/os", OperatingSystemOf(pool.image));
  // The image settles it for an Arm shape that is newer than the catalogue.
  const bool arm = pool.shape.architecture == ocisdk::Architecture::kArm64 ||
                   absl::StrContains(pool.image.name + pool.image.version, "aarch64");
  set("kubernetes.io/arch", "beta.kubernetes.io/arch", arm ? "arm64" : "amd64");
  if (!pool.several_shapes) {
    set("node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type", pool.shape.name);
  }
  // Instances name the two oldest regions by their keys.
  set("topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region",
      region == "us-ashburn-1"   ? "iad"
      : region == "us-phoenix-1" ? "phx"
                                 : region);

  std::set<std::string> zones;
  std::set<std::string> fault_domains;
  for (const ocisdk::Placement& placement : pool.placements) {
    zones.insert(ZoneOf(placement.availability_domain));
    fault_domains.insert(placement.fault_domains.size() == 1 ? placement.fault_domains[0] : "");
  }
  if (zones.empty()) return node;
  set("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone", *zones.begin());
  if (fault_domains.size() == 1 && !fault_domains.begin()->empty()) {
    node.labels[kFaultDomainLabel] = *fault_domains.begin();
  }
  return node;
}

std::string ComputeClusterLabelOf(const PoolDescription& pool) {
  // As Oracle shortens the OCIDs in its own labels.
  constexpr size_t kKept = 11;
  if (pool.links.compute_clusters.size() != 1) return "";
  const std::string& id = *pool.links.compute_clusters.begin();
  const std::string unique = id.substr(id.rfind('.') + 1);
  const std::string value = unique.substr(unique.size() - std::min(unique.size(), kKept));
  return CheckLabel(kComputeClusterLabel, value).ok() ? value : "";
}

NodeTemplate OkeLabels(const PoolDescription& pool, const GpuHardware& gpus, bool vcn_native,
                       std::vector<std::string>& warnings) {
  NodeTemplate node;
  if (pool.kind == PoolKind::kNodePool) {
    node.labels["oci.oraclecloud.com/node.info.managed"] = "true";
    node.labels["node.info.ds_proxymux_client"] = "true";
    node.labels["node-role.kubernetes.io/node"] = "";
    const std::string& version = pool.kubernetes_version;
    if (std::ranges::count(version, '.') == 2) {
      node.labels["node.info/kubeletVersion"] = version.substr(0, version.rfind('.'));
    }
  } else {
    node.labels["oci.oraclecloud.com/node.info.byon"] = "true";
  }
  if (vcn_native) node.labels["oci.oraclecloud.com/vcn-native-ip-cni"] = "true";

  MarkPreemptible(pool, node, warnings);
  for (const ocisdk::SecondaryVnic& vnic : pool.secondary_vnics) {
    if (!vnic.application_resources.empty())
      node.taints[{"oci.oraclecloud.com/application-resource-only", "NoSchedule"}] = "";
  }
  if (gpus.cards > 0) {
    const char* key = gpus.model.vendor == GpuVendor::kAmd ? "amd.com/gpu" : "nvidia.com/gpu";
    node.labels[key] = "true";
    node.taints[{key, "NoSchedule"}] = "present";
  }
  return node;
}

}  // namespace provider
