// Reads shapes, images, instances, reservations and capacity reports (OCI's Compute API).
// Thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocisdk/connection/connection.h"
#include "ocisdk/values/compute.h"

namespace ocisdk {

class ComputeClient {
 public:
  ComputeClient(Connection& connection, http::Origin origin)
      : connection_(connection), origin_(std::move(origin)) {}

  absl::StatusOr<std::vector<Shape>> ListShapes(const CompartmentId& compartment,
                                                const CallOptions& options) const;

  absl::StatusOr<std::vector<Shape>> ListShapesIn(const CompartmentId& compartment,
                                                  const std::string& availability_domain,
                                                  const CallOptions& options) const;

  absl::StatusOr<Image> GetImage(const ImageId& image, const CallOptions& options) const;
  // Visits them as their pages arrive, since there may be very many.
  absl::Status ListInstances(const CompartmentId& compartment, const CallOptions& options,
                             const std::function<void(Instance)>& visit) const;

  absl::StatusOr<Reservation> GetReservation(const ReservationId& reservation,
                                             const CallOptions& options) const;

  // By availability domain, those that serve every launch there which names none.
  absl::StatusOr<std::map<std::string, ReservationId>> ListDefaultReservations(
      const CallOptions& options) const;

  // One status per fault domain of the placement, or one for its whole availability domain:
  // AVAILABLE, OUT_OF_HOST_CAPACITY or HARDWARE_NOT_SUPPORTED.
  absl::StatusOr<std::vector<std::string>> ReportCapacity(const std::string& shape,
                                                          const ShapeConfig& config,
                                                          const Placement& placement,
                                                          const CallOptions& options) const;

 private:
  Connection& connection_;
  const http::Origin origin_;
};

}  // namespace ocisdk
