// What a node group shows of itself. Value types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "provider/model/observation.h"

namespace provider {

struct SizeRange {
  int min = 0;
  int max = 0;
  // Refuses writes, and sends none of those it owes.
  bool paused = false;
};

// See groups/deliveries.h.
enum class DeliveryId : int64_t {};

// A place in the target that has no machine.
struct Slot {
  std::string id;
  // Since when OCI has been asked to fill it, on OCI's clock. Empty while we still owe the growth.
  std::optional<absl::Time> opened;
  std::optional<LaunchError> error;
  // The growth that asked for it, if that must come whole.
  std::optional<DeliveryId> delivery;
};

struct MachineView {
  InstanceId id;
  // In lower case, as host names are.
  std::string name;
  MachineState state = MachineState::kRunning;
  // Its deletion has been accepted, or it is going by itself.
  bool leaving = false;
  // The revision is the pool's only as far as OCI's record of the machine goes.
  bool revision_inferred = false;
  // It differs from the pool's next machine in no more than the image and the version.
  bool same_sizing = false;
  // Why it is failing to boot, or is given back. Before `error_from` a Node might yet show that it
  // works.
  base::Boxed<LaunchError> error;
  absl::Time error_from;
  DomainName availability_domain;
  DomainName fault_domain;
  Revision revision;
  // When it was launched, on our clock. The infinite past if that is unknown.
  absl::Time born;
  // Empty if it is unknown.
  base::Boxed<MachineType> type;

  bool stays() const { return !leaving && IsLive(state); }

  bool operator==(const MachineView&) const = default;
};

// A group in numbers, for whoever watches it.
struct Counts {
  int booting = 0;
  int running = 0;
  int leaving = 0;
  int waiting_slots = 0;
  int failed_slots = 0;
  // In machines.
  int owed_growth = 0;
  int owed_shrink = 0;
  std::vector<InstanceId> owed_removals;

  int machines() const { return booting + running + leaving; }
};

}  // namespace provider
