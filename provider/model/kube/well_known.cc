#include "provider/model/kube/well_known.h"

#include <algorithm>

namespace provider {
namespace {

bool StartsWithAny(const std::string& key, std::initializer_list<const char*> prefixes) {
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return key.starts_with(prefix); });
}

}  // namespace

bool IsLifecycleTaint(const std::string& key) {
  return StartsWithAny(
      key,
      {"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", kDeletionTaint, kReplacementMark,
       "DeletionCandidateOfClusterAutoscaler", "ignore-taint.cluster-autoscaler.kubernetes.io/",
       "startup-taint.cluster-autoscaler.kubernetes.io/",
       "status-taint.cluster-autoscaler.kubernetes.io/"});
}

bool IsStartupTaint(const std::string& key, const std::vector<std::string>& more) {
  // The chart gives the autoscaler the same keys.
  return std::ranges::count(more, key) > 0 || key.starts_with("readiness.k8s.io/") ||
         key == "node.cilium.io/agent-not-ready" || key == "node.cluster.x-k8s.io/uninitialized" ||
         key == "kubeip.com/not-ready" || key == "cni.istio.io/not-ready";
}

bool IsPerNodeLabel(const std::string& key) {
  return key == "hostname" || key == "displayName" || key == "internal_addr" ||
         StartsWithAny(key, {"kubernetes.io/hostname", "instance-id_", "instancepool-id_",
                             "k3s.io/hostname", "k3s.io/internal-ip", "rke2.io/hostname",
                             "oci.oraclecloud.com/host.", "oci.oraclecloud.com/rdma.",
                             "nvidia.com/gfd.timestamp", "nvidia.com/gpu.clique"});
}

bool IsPlacementLabel(const std::string& key) {
  return key == kZoneLabel || key == kOldZoneLabel || key == kFaultDomainLabel;
}

bool IsOkeLabel(const std::string& key) {
  return key == "node-role.kubernetes.io/node" ||
         StartsWithAny(key,
                       {"node.info.", "node.info/", "last-migration-failure",
                        "oci.oraclecloud.com/ip-family-", "oci.oraclecloud.com/node.info.",
                        "oci.oraclecloud.com/vcn-native-ip-cni", "oke.oraclecloud.com/node.info."});
}

bool HasCountedGpu(const Resources& allocatable) {
  const auto has = [&](const char* name) { return AmountOf(allocatable, name) > Quantity(); };
  return has("nvidia.com/gpu") || has("amd.com/gpu") || has("habana.ai/gaudi") ||
         has("gpu.intel.com/xe");
}

bool IsGpuFault(const std::string& condition) {
  // Those of Oracle's oci-hpc-oke.
  constexpr const char* kConditions[] = {"GpuCount",
                                         "GpuEcc",
                                         "GpuRowRemap",
                                         "GpuBus",
                                         "GpuPcie",
                                         "GpuXid",
                                         "GpuBadPages",
                                         "GpuFabricMgr",
                                         "GpuImex",
                                         "NvlinkSpeed",
                                         "DcgmiHealth",
                                         "Rocminfo",
                                         "NodeHasPcieErrors",
                                         "RdmaLink",
                                         "RdmaLinkFlapping",
                                         "RdmaWpaAuth",
                                         "RdmaRttcc",
                                         "RdmaVfRoutes",
                                         "RdmaVfCounters",
                                         "IpAddress",
                                         "oci.oraclecloud.com/MaintenanceFault",
                                         kOkeGpuFault};
  return std::ranges::count(kConditions, condition) > 0;
}

bool IsGpuResource(const std::string& name) {
  return StartsWithAny(name, {"nvidia.com/gpu", "nvidia.com/mig-", "amd.com/gpu"});
}

const std::string& ArchitectureIn(LabelView labels) {
  static const std::string key = kArchitectureLabel;
  static const std::string none;
  const std::string* value = labels.Find(key);
  return value == nullptr ? none : *value;
}

}  // namespace provider
