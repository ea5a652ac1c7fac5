// The growths of an all-or-nothing pool that are under way, and the machines that each has brought.
// When one falls short, its other slots and its machines without a Node are shown as failed too, so
// that the autoscaler deletes them and tries another pool. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "provider/groups/deletion.h"
#include "provider/model/event.h"
#include "provider/model/view.h"

namespace provider {

class Deliveries {
 public:
  // The places in OCI's size that have no machine, also those that are being given up.
  using Places = std::vector<Slot>;

  DeliveryId Begin() { return DeliveryId{++serial_}; }
  // For a growth that another process began. The machines that still boot are taken for its own.
  DeliveryId Adopt(const MachineSet& machines);
  void Clear();

  // A read has changed the places from `before` to `after`. Returns the delivery of each machine
  // that has died and left a new place.
  std::vector<DeliveryId> OnRead(Places before, const Places& after,
                                 const MachineSet::Changes& changes, const MachineSet& machines);

  // Forgets what has been delivered or has gone. Returns the deliveries that have just fallen
  // short.
  std::vector<event::ShortDelivery> Step(const Places& places, const MachineSet& machines,
                                         const NodeLookup& nodes, absl::Time now);

  // Each is empty unless it is to be given back.
  std::optional<LaunchError> ErrorOf(const InstanceId& machine) const;
  std::optional<LaunchError> ErrorOf(const Slot& slot) const;

  bool any_short() const { return !short_.empty(); }

 private:
  int64_t serial_ = 0;
  // A place that was open at the first read may be only that of an old machine which a lagging list
  // left out. A new machine can take that place, so the doubt lasts until none at all is open.
  bool old_may_arrive_ = false;
  // Only those without a Node.
  std::map<InstanceId, DeliveryId> machines_;
  std::map<DeliveryId, LaunchError> short_;
};

}  // namespace provider
