// What a pool is, and what a new machine in it would be. Value types.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cache/shape_getter.h"
#include "ocisdk/services/tags.h"

namespace provider {

// Far above any real pool. Every unfilled place costs memory.
inline constexpr int kLargestPool = 100'000;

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

  bool operator==(const PoolSummary&) const = default;
};

struct PoolDescription {
  PoolKind kind = PoolKind::kInstancePool;
  cache::MachineShape shape;
  // The configuration offers several shapes, and `shape` has the least of each figure.
  bool several_shapes = false;
  // The same, for the OCPUs or memory of one shape.
  bool several_sizes = false;
  // The pool may fall back on other sizes or reservations, which no capacity report covers.
  bool overridden = false;
  ocisdk::ShapeConfig shape_config;
  std::vector<ocisdk::Placement> placements;
  std::optional<int> boot_volume_gb;
  // Holds user data: never log it.
  std::map<std::string, std::string> metadata;

  // Only a node pool has these.
  std::string kubernetes_version;
  std::map<std::string, std::string> initial_labels;
  bool vcn_native = false;
  std::optional<int> max_pods;

  bool AllPreemptible() const {
    return !placements.empty() && std::ranges::all_of(placements, &ocisdk::Placement::preemptible);
  }
};

}  // namespace provider
