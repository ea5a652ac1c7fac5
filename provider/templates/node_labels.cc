#include "provider/templates/node_labels.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"

namespace provider {

std::string ZoneOf(const std::string& availability_domain) {
  return availability_domain.substr(availability_domain.find(':') + 1);
}

NodeTemplate MachineLabels(const PoolDescription& pool, const std::string& region,
                           std::vector<std::string>& warnings) {
  NodeTemplate node;
  const auto set = [&](const char* key, const char* legacy_key, const std::string& value) {
    node.labels[key] = node.labels[legacy_key] = value;
  };
  set("kubernetes.io/os", "beta.kubernetes.io/os", "linux");
  set("kubernetes.io/arch", "beta.kubernetes.io/arch",
      pool.shape.architecture == cache::Architecture::kArm64 ? "arm64" : "amd64");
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
  if (zones.size() > 1) {
    warnings.push_back(absl::StrCat(
        "the pool spans ", zones.size(), " availability domains and its template names only ",
        ocisdk::Printable(*zones.begin()), "; pods bound to a zone need one pool per domain"));
  }
  if (fault_domains.size() == 1 && !fault_domains.begin()->empty()) {
    node.labels["oci.oraclecloud.com/fault-domain"] = *fault_domains.begin();
  }
  return node;
}

NodeTemplate OkeLabels(const PoolDescription& pool, const GpuHardware& gpus, bool vcn_native) {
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

  // In a mixed pool a pod must tolerate the taint, and cannot count on the label.
  constexpr char kPreemptible[] = "oci.oraclecloud.com/oke-is-preemptible";
  if (pool.AllPreemptible()) node.labels[kPreemptible] = "true";
  if (std::ranges::any_of(pool.placements, &ocisdk::Placement::preemptible)) {
    node.taints[{kPreemptible, "NoSchedule"}] = "present";
  }
  if (gpus.cards > 0) {
    const char* key = gpus.model.vendor == GpuVendor::kAmd ? "amd.com/gpu" : "nvidia.com/gpu";
    node.labels[key] = "true";
    node.taints[{key, "NoSchedule"}] = "present";
  }
  return node;
}

}  // namespace provider
