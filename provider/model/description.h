// What a pool is, and what a new machine in it would be. Value types.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json_text.h"
#include "ocisdk/values/machine_shape.h"
#include "ocisdk/values/node_pool.h"
#include "ocisdk/values/tags.h"
#include "provider/model/observation.h"

namespace provider {

// Far above any real pool. Every unfilled place costs memory.
inline constexpr int kLargestPool = 100'000;

// OKE's own limit, from Oracle's "Service Limits".
inline constexpr int kLargestNodePool = 1000;

// With VCN-native networking, each VNIC but the first holds this many.
inline constexpr int kPodsPerVnic = 31;

enum class PoolKind { kInstancePool, kNodePool };

// Empty if `id` is neither kind's OCID.
std::optional<PoolKind> KindOf(const ocisdk::PoolId& id);

// As output spells it.
inline const char* NameOf(PoolKind kind) {
  return kind == PoolKind::kNodePool ? "node-pool" : "instance-pool";
}

// What a listing shows of a pool.
struct PoolSummary {
  ocisdk::PoolId id;
  ocisdk::CompartmentId compartment;
  // Empty for an instance pool.
  ocisdk::ClusterId cluster;
  std::string name;
  ocisdk::Tags tags;
  bool gone = false;
  // The size, the state and whatever else a listing shows of the next machine.
  std::string fingerprint;
  // Only for a node pool.
  int size = 0;
  // An empty node pool that OKE has given up on, as after a failed creation.
  bool broken = false;
  // The family that a node pool's initial labels name, if any.
  std::string family_label;

  bool operator==(const PoolSummary&) const = default;
};

// Empty if the pool has no such tag.
inline std::string TagOf(const PoolSummary& pool, const std::string& key) {
  return pool.tags.contains(key) ? pool.tags.at(key) : "";
}

struct PoolDescription {
  PoolKind kind = PoolKind::kInstancePool;
  ocisdk::MachineShape shape;
  // The configuration offers several shapes, and `shape` has the least of each figure.
  bool several_shapes = false;
  // The same, for the OCPUs or memory of one shape.
  bool several_sizes = false;
  // The pool may fall back on other sizes or reservations, which no capacity report covers.
  bool overridden = false;
  ocisdk::ShapeConfig shape_config;
  std::vector<ocisdk::Placement> placements;
  ocisdk::ImageId image_id;
  // Blank where it could not be read.
  ocisdk::Image image;
  std::optional<int> boot_volume_gb;
  // Holds user data: never log it.
  std::map<std::string, std::string> metadata;
  ocisdk::Links links;

  // Only a node pool has these.
  std::string kubernetes_version;
  std::map<std::string, std::string> initial_labels;
  bool vcn_native = false;
  std::optional<int> max_pods;
  std::vector<ocisdk::SecondaryVnic> secondary_vnics;

  bool operator==(const PoolDescription&) const = default;
  // Empty if the pool launches several.
  std::optional<MachineType> Type() const {
    if (several_shapes || several_sizes) return std::nullopt;
    return MachineType{shape, shape_config.baseline, AllPreemptible()};
  }
  bool AnyPreemptible() const {
    return std::ranges::any_of(placements, &ocisdk::Placement::preemptible);
  }
  bool AllPreemptible() const {
    return !placements.empty() && std::ranges::all_of(placements, &ocisdk::Placement::preemptible);
  }
};

PoolSummary Summarize(const ocisdk::NodePool& pool);
// Without the shape, and with only the name of the image.
PoolDescription DescriptionOf(const ocisdk::NodePool& pool);

// What a pool's next machine takes of OCI's capacity, and where.
struct LaunchSpec {
  ocisdk::MachineShape shape;
  ocisdk::ShapeConfig size;
  std::vector<ocisdk::Placement> placements;
  bool compute_cluster = false;

  bool operator==(const LaunchSpec&) const = default;
};

// Empty if OCI may choose among shapes or reservations. Of several sizes it is the least.
std::optional<LaunchSpec> LaunchSpecOf(const PoolDescription& pool);
// Equal for descriptions that give the same node, wherever it is placed.
Revision RevisionOf(const PoolDescription& pool);

// The same, but for the image and the version of Kubernetes, which change nothing that the
// autoscaler sizes a node by.
Revision SizingOf(PoolDescription pool);

// Below 1 for a burstable machine.
double ShareOfCores(const std::string& baseline);
// Those are the only hosts that a capacity report covers.
bool UsesSharedOnDemandHosts(const ocisdk::Placement& placement);
// "on-demand", "preemptible" or "reserved".
const char* CapacityTypeOf(const ocisdk::Placement& placement);
// The domain without the tenancy's prefix, as Nodes' labels spell it.
std::string ZoneOf(const std::string& availability_domain);
std::set<std::string> ZonesOf(const std::vector<ocisdk::Placement>& placements);

// What makes a node, in two parts: what is the same on any shape, and the shape with its size.
// Learnt templates are stored under hashes of these texts, so a change to them forgets all those.
// The first holds user data: never log it.
base::JsonText SetupOf(const PoolDescription& pool);
base::JsonText SizeOf(const PoolDescription& pool);

}  // namespace provider
