#include "provider/iam/grants.h"

#include <algorithm>

namespace provider {
namespace {

// Every tenancy made since 2019 puts two of these on each new resource.
constexpr char kDefaultTagNamespace[] = "oracle-tags";

}  // namespace

const char* PurposeOf(Need need) {
  switch (need) {
    case Need::kScaling:
      return "Scaling";
    case Need::kNetwork:
      return "The subnets, in their own compartments too";
    case Need::kDefinedTags:
      return "Defined tags, the default ones included";
    case Need::kSecurityGroups:
      return "Network security groups";
    case Need::kReservation:
      return "A capacity reservation";
    case Need::kKmsKey:
      return "A KMS key";
    case Need::kComputeCluster:
      return "A compute cluster";
    case Need::kHostGroup:
      return "A host group";
    case Need::kDedicatedHost:
      return "A dedicated host";
    case Need::kPlacementGroup:
      return "A cluster placement group";
    case Need::kCapacityReports:
      return "Capacity reports, for --check-capacity and the expander";
    case Need::kLimits:
      break;
  }
  return "Service limits and quotas";
}

Grant Grant::ForReading() const {
  Grant reading = *this;
  if (!OnlyReads())
    reading.action = "read" + action.substr(std::min(action.find(' '), action.size()));
  return reading;
}

const std::vector<Grant>& Grants() {
  using enum Need;
  using enum Grant::Scope;
  constexpr PoolKind kOke = PoolKind::kNodePool;
  constexpr PoolKind kCompute = PoolKind::kInstancePool;
  constexpr std::nullopt_t kBoth = std::nullopt;
  // OKE launches as the node pool itself.
  constexpr char kAsNodePool[] = "request.principal.type = 'nodepool'";
  constexpr char kThatKey[] = "target.key.id = '$'";
  static const std::vector<Grant> grants = {
      {kScaling, kOke, "manage cluster-node-pools", {"GetNodePool", "ListNodePools"}},
      {kScaling, kOke, "read cluster-work-requests", {"ListWorkRequests"}},
      {kScaling, kOke, "read clusters", {"GetNodePoolOptions"}},
      {kScaling,
       kCompute,
       "manage instance-pools",
       {"GetInstancePool", "ListInstancePools", "ListInstancePoolInstances"}},
      {kScaling, kCompute, "manage instance-configurations", {"GetInstanceConfiguration"}},
      {kScaling, kCompute, "manage volume-family"},
      {kScaling, kCompute, "read work-requests", {"ListWorkRequests"}},
      {kScaling, kCompute, "read app-catalog-listing", {}, kTenancy},
      {kScaling,
       kBoth,
       "manage instance-family",
       {"ListShapes", "GetImage", "ListInstances", "ListVnicAttachments"}},
      {kNetwork, kBoth, "use subnets"},
      {kNetwork, kBoth, "use vnics"},
      {kNetwork, kBoth, "read virtual-network-family", {"GetVnic", "GetSubnet"}},
      {kNetwork, kBoth, "inspect compartments"},
      {kDefinedTags,
       kBoth,
       "use tag-namespaces",
       {},
       kTenancy,
       "",
       {"target.tag-namespace.name = '$'"}},
      // The cluster needs it if the namespace is in another compartment than the pool.
      {kDefinedTags,
       kOke,
       "use tag-namespaces",
       {},
       kTenancy,
       "any-user",
       {"request.principal.type = 'cluster'", "target.tag-namespace.name = '$'"}},
      {kSecurityGroups, kBoth, "use network-security-groups"},
      {kReservation, kBoth, "use compute-capacity-reservations", {"GetComputeCapacityReservation"}},
      {kReservation,
       kCompute,
       "use compute-capacity-reservations",
       {},
       kTenancy,
       "service compute_management"},
      {kReservation, kOke, "use compute-capacity-reservations", {}, kCompartment, "service oke"},
      {kReservation,
       kOke,
       "use compute-capacity-reservations",
       {},
       kTenancy,
       "any-user",
       {kAsNodePool}},
      {kKmsKey,
       kCompute,
       "use key-family",
       {},
       kCompartment,
       "service compute, blockstorage, compute_management"},
      {kKmsKey, kOke, "read keys", {}, kCompartment, "", {kThatKey}},
      {kKmsKey, kOke, "use key-delegates", {}, kCompartment, "service oke", {kThatKey}},
      {kKmsKey, kOke, "use keys", {}, kCompartment, "service blockstorage", {kThatKey}},
      {kKmsKey, kOke, "use key-delegates", {}, kCompartment, "any-user", {kAsNodePool, kThatKey}},
      {kComputeCluster, kBoth, "use compute-clusters"},
      {kComputeCluster,
       kOke,
       "{COMPUTE_CLUSTER_LAUNCH_INSTANCE}",
       {},
       kCompartment,
       "any-user",
       {kAsNodePool}},
      {kHostGroup,
       kOke,
       "{HOST_GROUP_LAUNCH_INSTANCE}",
       {},
       kCompartment,
       "any-user",
       {kAsNodePool}},
      {kHostGroup, kCompute, "{HOST_GROUP_LAUNCH_INSTANCE}"},
      {kDedicatedHost, kCompute, "use dedicated-vm-hosts"},
      {kPlacementGroup, kBoth, "use cluster-placement-groups"},
      {kCapacityReports,
       kBoth,
       "manage compute-capacity-reports",
       {"CreateComputeCapacityReport"},
       kTenancy},
      {kLimits, kBoth, "inspect resource-availability", {"ListLimitDefinitions"}, kTenancy},
      {kLimits, kBoth, "read resource-availability", {"GetResourceAvailability"}},
      {kLimits,
       kBoth,
       "read compute-capacity-reservations",
       {"ListComputeCapacityReservations"},
       kTenancy}};
  return grants;
}

std::set<Use> UsesOf(PoolKind kind, const ocisdk::CompartmentId& compartment,
                     const PoolDescription* pool, bool check_capacity) {
  std::set<Use> uses;
  const auto add = [&](Need need, const std::string& value = "") {
    uses.insert({need, kind, compartment, value});
  };
  add(Need::kScaling);
  add(Need::kNetwork);
  add(Need::kDefinedTags, kDefaultTagNamespace);
  if (check_capacity) add(Need::kCapacityReports);
  if (pool == nullptr) return uses;

  const ocisdk::Links& links = pool->links;
  for (const std::string& name : links.tag_namespaces) add(Need::kDefinedTags, name);
  for (const std::string& key : links.kms_keys) add(Need::kKmsKey, key);
  if (links.security_groups) add(Need::kSecurityGroups);
  if (!links.compute_clusters.empty()) add(Need::kComputeCluster);
  if (links.host_group) add(Need::kHostGroup);
  if (links.dedicated_host) add(Need::kDedicatedHost);
  if (links.placement_group) add(Need::kPlacementGroup);
  for (const ocisdk::Placement& placement : pool->placements) {
    if (!placement.reservation.empty()) add(Need::kReservation);
  }
  return uses;
}

std::set<Use> UsesOf(PoolKind kind, const ocisdk::CompartmentId& compartment,
                     const Settings& settings) {
  std::set<Use> uses;
  if (settings.check_limits) uses.insert({Need::kLimits, kind, compartment});
  if (settings.expander.address) uses.insert({Need::kCapacityReports, kind, compartment});
  return uses;
}

std::set<Use> PossibleUsesOf(PoolKind kind, const ocisdk::CompartmentId& compartment) {
  return {{Need::kDefinedTags, kind, compartment, "<namespace>"},
          {Need::kSecurityGroups, kind, compartment},
          {Need::kReservation, kind, compartment},
          {Need::kKmsKey, kind, compartment, "<key-ocid>"},
          {Need::kComputeCluster, kind, compartment},
          {Need::kHostGroup, kind, compartment},
          {Need::kDedicatedHost, kind, compartment},
          {Need::kPlacementGroup, kind, compartment}};
}

}  // namespace provider
