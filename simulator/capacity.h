// Service limits, quotas, reservations and shortages of hosts: what machines use of them, and
// whether another may launch. Not thread-safe.
#pragma once

#include <optional>
#include <string>

#include "simulator/tenancy.h"

namespace sim {

// The fields of an instance that a pool with these fields launches. A node pool's differ by domain.
Json LaunchOf(const Tenancy& tenancy, const Json& pool, bool is_node_pool,
              const std::string& domain = "");

struct LimitUse {
  double available = 0;
  double used = 0;
  std::optional<double> quota;
};

// Of the quota, if that leaves less than the limit. Only machines launched by `as_of` count.
LimitUse UseOfLimit(const Tenancy& tenancy, const Json& limit, const std::string& compartment,
                    const std::string& domain, absl::Time as_of);
std::string DomainOfReservation(const Json& reservation);

// Machines that run in one of a reservation's instanceReservationConfigs.
int UseOfReservation(const Tenancy& tenancy, const std::string& reservation, const Json& config,
                     absl::Time as_of);
bool IsOutOfHosts(const Tenancy& tenancy, const std::string& shape, const std::string& domain,
                  bool preemptible);

// Empty if the pool may launch one more machine there.
std::optional<Error> RefusalOfLaunch(const Tenancy& tenancy, const PoolResource& pool,
                                     const std::string& domain);

}  // namespace sim
