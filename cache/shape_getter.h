// Says how big a pool's machines are, from the pool's own settings and a cached ListShapes.
// Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cache/expiring_cache.h"
#include "ocisdk/services/compute.h"
#include "ocisdk/values/machine_shape.h"

namespace cache {

class ShapeGetter {
 public:
  using Lister = std::function<absl::StatusOr<std::vector<ocisdk::Shape>>(
      const ocisdk::CompartmentId&, const ocisdk::CallOptions&)>;

  static constexpr absl::Duration kListLifetime = absl::Hours(1);
  // A name that the list lacks fetches it again, but no more often than this.
  static constexpr absl::Duration kMissLifetime = absl::Minutes(1);

  ShapeGetter(Lister list, ocisdk::Processors processors, const base::Clock& clock);

  absl::StatusOr<ocisdk::MachineShape> Get(const ocisdk::CompartmentId& compartment,
                                           const ocisdk::ShapeRequest& request,
                                           const ocisdk::CallOptions& options);

 private:
  const Lister list_;
  const ocisdk::Processors processors_;
  ExpiringCache<ocisdk::CompartmentId, std::vector<ocisdk::Shape>> listings_;
};

}  // namespace cache
