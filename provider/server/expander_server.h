// The expander's port. The autoscaler shows no certificate there, so it is a server of its own,
// which can change nothing. Thread-safe.
#pragma once

#include <memory>

#include "provider/config/prices.h"
#include "provider/config/settings.h"
#include "provider/fleet/expander.h"

namespace provider {

// Destruction closes the port.
class ExpanderServer {
 public:
  // `expander` must outlive the server.
  static absl::StatusOr<std::unique_ptr<ExpanderServer>> Start(const ExpanderSettings& settings,
                                                               Expander& expander,
                                                               const PodRates& rates,
                                                               absl::Time wall_now);
  virtual ~ExpanderServer() = default;
  virtual int port() const = 0;
};

}  // namespace provider
