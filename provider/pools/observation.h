// What one read says about a pool, in the same terms for both kinds. Value types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "ocisdk/base/ids.h"

namespace provider {

using ocisdk::InstanceId;
using ocisdk::PoolId;

// OCI's own words for why a machine did not come up.
struct LaunchError {
  std::string code;
  std::string message;

  // Out of capacity, over a service limit or over a quota.
  bool IsOutOfResources() const;
  bool operator==(const LaunchError&) const = default;
};

struct LaunchFailure {
  // The same in every read that shows this failure.
  std::string id;
  LaunchError error;
  // When it last happened, on OCI's clock.
  absl::Time time = absl::InfinitePast();
  // OCI has not given up on that launch.
  bool ongoing = false;
};

enum class MachineState {
  kBooting,
  // Also stopped, and any state that we do not know: it holds a place in the pool.
  kRunning,
  kTerminating,
  kTerminated,
};

struct Machine {
  InstanceId id;
  std::string name;
  MachineState state = MachineState::kRunning;
  // On OCI's clock. OKE does not say.
  std::optional<absl::Time> created;
  std::optional<LaunchError> error;
  // Only for an instance pool's machine. The availability domain has the tenancy's prefix.
  std::string availability_domain;
  std::string fault_domain;
};

enum class PoolPhase { kSteady, kMoving, kStopped, kGone };

// Why a pool is read, which decides how much must be fetched.
enum class ReadFor {
  // Everything.
  kPoll,
  // The size and the etag.
  kGrowth,
  // Those, and the machines last of all.
  kShrink,
  // The size and the machines.
  kRemoval,
};

struct Observation {
  int size = 0;
  std::string etag;
  PoolPhase phase = PoolPhase::kSteady;
  // OCI has accepted an update that `size` may not show yet.
  bool update_queued = false;
  absl::Time server_time;
  // Absent if the read did not need them.
  std::optional<std::vector<Machine>> machines;
  // Looked for only by a poll that finds fewer machines than `size`.
  std::vector<LaunchFailure> failures;
};

inline bool IsLive(MachineState state) {
  return state == MachineState::kBooting || state == MachineState::kRunning;
}

}  // namespace provider
