// Holds the state of moving back behind a lock, and records what it does. It moves only when the
// autoscaler asks, so a replica that stands by never does. Thread-safe.
#pragma once

#include "base/clock.h"
#include "base/mutex.h"
#include "provider/fleet/event_log.h"
#include "provider/replacement/move_back.h"

namespace provider {

class Mover {
 public:
  // The references must outlive it.
  Mover(std::vector<MoveBackSpec> specs, EventLog& events, const base::Clock& clock)
      : events_(events), clock_(clock), state_(std::move(specs)) {}

  void Step(const MoveBack::Groups& groups, const Offerings& offerings);
  // What the autoscaler is to be told.
  int MinSizeOf(const GroupView& group) const;
  AutoscalingOptions OptionsOf(const GroupView& group) const;

 private:
  EventLog& events_;
  const base::Clock& clock_;
  mutable base::Mutex mutex_;
  MoveBack state_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
