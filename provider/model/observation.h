// What one read says about a pool, in the same terms for both kinds. Value types.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/boxed.h"
#include "ocisdk/values/ids.h"
#include "provider/model/machine_type.h"
#include "provider/model/revision.h"

namespace provider {

using ocisdk::InstanceId;
using ocisdk::PoolId;

// Of a family's member that has no pool yet.
inline constexpr char kNoPoolEtag[] = "none";

// OCI's own words for why a machine did not come up.
struct LaunchError {
  std::string code;
  std::string message;
  // OCI could not reserve hosts for a cluster network, which is a shortage whatever the words.
  bool reservation_failed = false;
  // Empty unless OCI says where the launch was to go.
  std::string availability_domain;

  // Out of capacity, over a service limit or over a quota.
  bool IsOutOfResources() const;
  bool IsOverQuota() const;
  bool IsOverLimitOrQuota() const;
  bool operator==(const LaunchError&) const = default;
};

// Never has an empty code, which the autoscaler would discard.
LaunchError MakeLaunchError(absl::string_view code, absl::string_view message);

struct LaunchFailure {
  // The same in every read that shows this failure.
  std::string id;
  LaunchError error;
  // When it last happened, on OCI's clock.
  absl::Time time = absl::InfinitePast();
  // OCI has not given up on that launch.
  bool ongoing = false;
  // What Oracle's support asks for: the work request's OCID, or else the launch's request id.
  std::string request_id;
};

// What OCI shows of a pool's launches.
struct Launches {
  // Those that no later launch has overtaken.
  std::vector<LaunchFailure> failures;
  // When the last one that did not fail ended, on OCI's clock. The infinite future while one is
  // queued or under way.
  absl::Time landing_until = absl::InfinitePast();
};

enum class MachineState {
  kBooting,
  // Also stopped, and any state that we do not know: it holds a place in the pool.
  kRunning,
  kTerminating,
  kTerminated,
};

inline bool IsLive(MachineState state) {
  return state == MachineState::kBooting || state == MachineState::kRunning;
}

// Of an availability domain or a fault domain.
using DomainName = base::Id<struct DomainNameTag>;

struct Machine {
  InstanceId id;
  std::string name;
  MachineState state = MachineState::kRunning;
  // The revision is the pool's only as far as OCI's record of the machine goes.
  bool revision_inferred = false;
  // It differs from the pool's next machine in no more than the image and the version.
  bool same_sizing = false;
  // On OCI's clock. OKE does not say.
  std::optional<absl::Time> created;
  base::Boxed<LaunchError> error;
  // With the tenancy's prefix.
  DomainName availability_domain;
  // Only for an instance pool's machine.
  DomainName fault_domain;
  Revision revision;
  // Empty if it is unknown.
  base::Boxed<MachineType> type;
};

enum class PoolPhase { kSteady, kMoving, kStopped, kGone };

// Why a pool is read, which decides how much must be fetched.
enum class ReadFor {
  // Everything.
  kPoll,
  // The size and the etag.
  kGrowth,
  // Those, and the machines.
  kGrowthAfterRemoval,
  // The size, the etag, the launches, and the machines last of all.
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
  // OKE may be replacing its nodes.
  bool cycling = false;
  absl::Time server_time;
  // Absent if the read did not need them.
  std::optional<std::vector<Machine>> machines;
  // Looked for before a shrink, and by a poll that finds fewer machines than `size`.
  Launches launches;

  bool HasEmptyPlaces() const {
    return machines && std::ranges::count_if(*machines, IsLive, &Machine::state) < size;
  }
};

inline bool IsForResize(ReadFor purpose) {
  return purpose != ReadFor::kPoll && purpose != ReadFor::kRemoval;
}

}  // namespace provider
