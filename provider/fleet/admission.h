// Checks a growth against every bound that groups share, under one lock, so that two which grow at
// once cannot both have the same room. Thread-safe.
#pragma once

#include "provider/fleet/offering_book.h"
#include "provider/fleet/snapshot.h"

namespace provider {

class Admission {
 public:
  // Holds the room until it is destroyed, by when the snapshot must show the growth, if any.
  using Reservation = std::shared_ptr<const void>;

  // The references must outlive it, and it its reservations.
  Admission(const Snapshot& snapshot, OfferingBook& book, bool check_limits)
      : snapshot_(snapshot), book_(book), check_limits_(check_limits) {}

  // `delta` must be within the group's own bounds.
  absl::StatusOr<Reservation> Reserve(const GroupId& group, int delta);

 private:
  // As if every reserved growth had been accepted.
  FleetSnapshot WithReservations() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Snapshot& snapshot_;
  OfferingBook& book_;
  const bool check_limits_;
  base::Mutex mutex_;
  // The target that each growth in progress will give its group.
  std::multimap<GroupId, int> reserved_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
