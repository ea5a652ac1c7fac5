// Which service limits and reservations a pool's machines use, and how much of each. Value types
// and pure functions.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "ocisdk/values/limits.h"
#include "provider/model/group_view.h"

namespace provider {

// A service limit, as a compartment's quotas narrow it.
struct LimitAccount {
  std::string name;
  // Empty for a regional one.
  std::string domain;
  ocisdk::CompartmentId compartment;

  auto operator<=>(const LimitAccount&) const = default;
};

// The places in a reservation that suit one kind of machine.
struct ReservedAccount {
  ocisdk::ReservationId reservation;
  std::string shape;
  // Both are zero for a fixed shape.
  double ocpus = 0;
  double memory_gb = 0;
  // Empty for any.
  std::vector<std::string> fault_domains;
  // The pool does not name it, and uses it only while it is its domain's default.
  bool by_default = false;

  auto operator<=>(const ReservedAccount&) const = default;
};

// Something that launches use up, and that pools may share.
using Account = std::variant<ReservedAccount, LimitAccount>;

struct PlacementDemand {
  std::string domain;
  // By one machine. If there are none, nothing is known to limit the placement.
  std::vector<std::pair<Account, double>> uses;
};

struct PoolDemand {
  struct Launch {
    absl::Time time;
    // Empty if it is unknown.
    std::string domain;
  };

  GroupId group;
  // Never empty.
  std::vector<PlacementDemand> placements;
  // Asked for, and not yet launched.
  int awaited = 0;
  // Of machines that still exist, and are so new that OCI may not have counted them.
  std::vector<Launch> launches;
};

// What one machine takes of the limit. Empty if its name does not say.
std::optional<double> UseOf(const std::string& limit, const LaunchSpec& launch_spec);

bool UsesLimits(const ocisdk::Placement& placement, const LaunchSpec& launch_spec);

// By name.
using LimitDefinitions = std::map<std::string, ocisdk::LimitDefinition>;

// By availability domain.
using DefaultReservations = std::map<std::string, ocisdk::ReservationId>;

// Empty if it is not known what the pool launches. `launches` go back to `since`.
std::optional<PoolDemand> DemandOf(const GroupView& group, const LimitDefinitions& definitions,
                                   const DefaultReservations& defaults, absl::Time since);
// The pool's limits that cannot be followed, or the name of a shape that has none.
std::set<std::string> UnknownLimitsOf(const GroupView& group, const LimitDefinitions& definitions);

}  // namespace provider
