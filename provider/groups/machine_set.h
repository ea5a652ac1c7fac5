// A pool's machines across reads. Not thread-safe.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "provider/groups/timing.h"
#include "provider/model/observation.h"

namespace provider {

struct TrackedMachine {
  // As last read. One that a read leaves out keeps its state for a read lag, since reads lag and
  // pages shift as machines go.
  Machine machine;
  // When it was launched, on our clock. The infinite past if that is unknown and before our start.
  absl::Time born;
  absl::Time first_listed;
  // Since when reads have left it out, or shown it terminated.
  absl::Time absent_since = absl::InfiniteFuture();
  // On its way out until then, whatever reads say.
  absl::Time leaving_until = absl::InfinitePast();
  // A machine from before our start may have a Node that we have yet to hear of. Until then its
  // error is kept from the autoscaler, which would delete it.
  absl::Time error_from = absl::InfinitePast();

  bool absent() const { return absent_since != absl::InfiniteFuture(); }
  bool Staying(absl::Time now) const { return IsLive(machine.state) && now >= leaving_until; }
  // As OCI's own date shows.
  bool BornSinceStart() const { return machine.created && error_from == absl::InfinitePast(); }
  base::Boxed<LaunchError> BootError() const {
    return machine.state == MachineState::kBooting ? machine.error : base::Boxed<LaunchError>();
  }
};

class MachineSet {
 public:
  explicit MachineSet(const Timing& timing) : timing_(timing) {}

  struct Changes {
    // A machine came or changed state.
    bool any = false;
    bool arrival = false;
    // Machines that are listed for the first time, and are live.
    std::vector<InstanceId> arrivals;
    // Of machines that we did not remove.
    std::vector<InstanceId> departures;
    // Machines that newly show why they cannot boot.
    std::vector<InstanceId> failures;
  };
  Changes Update(const std::vector<Machine>& machines, absl::Time server_time, absl::Time now);
  void RemovalAccepted(const InstanceId& id, absl::Time now);

  // Null for a machine that was never listed, or has been gone for long.
  const TrackedMachine* Find(const InstanceId& id) const;
  const std::map<InstanceId, TrackedMachine>& all() const { return tracked_; }
  // Machines that a shrink could still terminate.
  int CountLive() const;
  int CountStaying(absl::Time now) const;
  bool AnyBooting() const;
  bool AnyLeaving(absl::Time now) const;
  // Those that are terminating or terminated, or that the last read left out.
  const std::vector<InstanceId>& departed() const { return departed_; }

 private:
  void SetState(TrackedMachine& tracked, MachineState state, absl::Time now,
                Changes& changes) const;

  Timing timing_;
  std::map<InstanceId, TrackedMachine> tracked_;
  std::vector<InstanceId> departed_;
  std::set<DomainName> domains_;
  absl::Time first_update_ = absl::InfiniteFuture();
};

}  // namespace provider
