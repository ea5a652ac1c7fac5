// The one table of what the provider must be allowed in OCI. `policy` prints from it, `check` takes
// its fixes from it, and a test holds the docs to it. Value types and pure functions.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "provider/config/settings.h"

namespace provider {

enum class Need {
  kScaling,
  kNetwork,
  kDefinedTags,
  kSecurityGroups,
  kReservation,
  kKmsKey,
  kComputeCluster,
  kHostGroup,
  kDedicatedHost,
  kPlacementGroup,
  kCapacityReports,
  kLimits,
};

// As a heading.
const char* PurposeOf(Need need);

struct Grant {
  enum class Scope { kCompartment, kTenancy };

  Need need;
  // Empty for both.
  std::optional<PoolKind> kind;
  // A verb and a resource type, or a permission in braces.
  std::string action;
  // The reads of ours that it allows.
  std::set<std::string> operations;
  Scope scope = Scope::kCompartment;
  // Empty for the provider itself.
  std::string principal;
  // In these, $ stands for the use's value.
  std::vector<std::string> conditions;

  // A capacity report takes the verb "manage", though it changes nothing.
  bool OnlyReads() const {
    return action.starts_with("read ") || action.starts_with("inspect ") ||
           need == Need::kCapacityReports;
  }
  // The same for a provider that changes nothing.
  Grant ForReading() const;
};

const std::vector<Grant>& Grants();

// A need, as one pool has it.
struct Use {
  Need need;
  PoolKind kind;
  // Empty if it is not known.
  ocisdk::CompartmentId compartment;
  // The tag namespace, or the key.
  std::string value;

  auto operator<=>(const Use&) const = default;
};

// `pool` is null if it could not be read. `check_capacity` is the pool's own setting.
std::set<Use> UsesOf(PoolKind kind, const ocisdk::CompartmentId& compartment,
                     const PoolDescription* pool, bool check_capacity);
// Those of features that apply to every pool.
std::set<Use> UsesOf(PoolKind kind, const ocisdk::CompartmentId& compartment,
                     const Settings& settings);
// Those that only the pool itself can tell of.
std::set<Use> PossibleUsesOf(PoolKind kind, const ocisdk::CompartmentId& compartment);

inline bool Serves(const Grant& grant, const Use& use) {
  return grant.need == use.need && grant.kind.value_or(use.kind) == use.kind;
}

}  // namespace provider
