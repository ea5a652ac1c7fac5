// A pool's machines across reads, and what the autoscaler has shown us of their Nodes.
// Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "provider/groups/state/timing.h"
#include "provider/pools/observation.h"

namespace provider {

struct Member {
  // As last read. One that a read leaves out keeps its state for a while: pages shift as machines
  // go, and reads lag.
  Machine machine;
  absl::Time born;
  // Since when reads have left it out, or shown it terminated.
  std::optional<absl::Time> absent_since;
  // On its way out until then, whatever reads say.
  absl::Time leaving_until = absl::InfinitePast();
  // Its Node's provider id, which may be empty.
  std::optional<std::string> provider_id;
  absl::Time presented = absl::InfinitePast();

  bool Staying(absl::Time now) const { return IsLive(machine.state) && now >= leaving_until; }
  bool HasNode(absl::Time now) const { return now - presented < Timing::kNodeRememberedFor; }
};

class Roster {
 public:
  explicit Roster(const Timing& timing) : timing_(timing) {}

  // True if a machine came or changed state.
  bool Update(const std::vector<Machine>& machines, absl::Time server_time, absl::Time now);
  void RemovalAccepted(const InstanceId& id, absl::Time now);

  enum class Sighting { kRejected, kKnown, kChanged };
  // A real Node stands for this machine. Rejected if a Node that names its OCID already does.
  Sighting Present(const InstanceId& id, absl::string_view provider_id, absl::Time now);
  // A real Node may be one of these machines, and we cannot tell which.
  void PresentUnmatched(absl::Time now) { unmatched_node_ = now; }
  // OK if nothing suggests that the machine has a working Node. One that appeared at
  // `unmatched_node` may be that of any machine which existed then.
  absl::Status CheckStray(const Member& member, absl::Time unmatched_node, absl::Time now) const;
  // Its launch error, unless a Node shows, or might yet show, that it works.
  std::optional<LaunchError> VisibleError(const Member& member, absl::Time now) const;

  const Member* Find(const InstanceId& id) const;
  const std::map<InstanceId, Member>& members() const { return members_; }
  // Machines that a shrink could still terminate.
  int Floor() const;
  int CountStaying(absl::Time now) const;
  bool AnyBooting() const;
  bool AnyLeaving(absl::Time now) const;
  // Someone else's removal may yet lower the size, so the place it left is not surely a slot.
  bool RecentDeparture(absl::Time now) const { return now - departure_ < timing_.read_lag; }

 private:
  void SetState(Member& member, MachineState state, absl::Time now);

  Timing timing_;
  std::map<InstanceId, Member> members_;
  absl::Time first_update_ = absl::InfiniteFuture();
  absl::Time departure_ = absl::InfinitePast();
  absl::Time unmatched_node_ = absl::InfinitePast();
  bool any_matched_ = false;
};

}  // namespace provider
