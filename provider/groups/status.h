// The fleet at one moment, for the metrics, the status page and the commands. Value types.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "provider/config/discovery.h"
#include "provider/groups/snapshot.h"

namespace provider {

// The last failure of some kind of call to OCI.
struct Trouble {
  absl::Status error;
  // On the wall clock.
  absl::Time when;
  // No such call has worked since.
  bool lasting = true;
};

struct PoolStatus {
  PoolSpec spec;
  // Null until the pool has been read. Only `read_trouble` means anything before that.
  std::shared_ptr<const GroupView> view;
  PoolSummary summary;
  absl::StatusOr<PoolDescription> description;
  Tally tally;
  // Since OCI last answered a read of the pool, or listed it as unchanged.
  absl::Duration age;
  std::optional<Trouble> read_trouble;
  std::optional<Trouble> write_trouble;

  // Empty if it is not known.
  std::string shape() const {
    return description.ok() ? ocisdk::Printable(description->shape.name) : "";
  }
  // Of one machine.
  std::optional<double> hourly_price() const {
    if (!view || !view->profile->hourly_price.ok()) return std::nullopt;
    return *view->profile->hourly_price;
  }
};

struct FleetStatus {
  std::vector<PoolStatus> pools;
  // How each place's last listing went. Empty before the first.
  std::map<Place, std::optional<absl::Status>> listings;
  // About discovery and unused settings. Each pool's own are in its profile.
  std::vector<std::string> warnings;
};

}  // namespace provider
