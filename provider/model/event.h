// What happens to a node group. The log, the history, the counters and the last errors in the
// status are all made from these. Value types.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/severity.h"
#include "provider/model/action.h"
#include "provider/model/outcome.h"

namespace provider {
namespace event {

struct Info {
  static constexpr base::Severity severity = base::Severity::kInfo;
};
struct Warning {
  static constexpr base::Severity severity = base::Severity::kWarning;
};

// The pool has been read for the first time.
struct Joined : Info {
  std::string name;
  int target;
};
// It is no longer in the settings, or no longer discovered.
struct Left : Info {
  bool owed_writes;
};
struct PoolDeleted : Warning {};
// A family's member has got its pool.
struct PoolCreated : Info {
  PoolId pool;
};
// Some of the group's nodes are to be replaced.
struct Move : Info {
  enum class Stage { kBegun, kDraining, kDone, kUndone, kBlocked };
  Stage stage;
  // Such as "outdated".
  std::string reason;
  // That of the Node which this is about.
  InstanceId machine;
  std::vector<std::string> nodes;
  // How many new machines take their place, and of which group.
  int count = 0;
  std::string to;
  // Empty without prices. It has been made only once the move is done.
  std::optional<double> hourly_saving;
  // For one that is undone or blocked.
  std::string why;
  absl::Duration pause;
};
struct PauseChanged : Info {
  bool paused;
};
// About the pool's settings or template.
struct ProfileProblem {
  base::Severity severity;
  std::string text;
};

// One of the autoscaler's calls has ended.
struct Answered : Info {
  enum class Call { kIncrease, kDecreaseTarget, kDelete };
  Call call;
  // The delta, or the number of nodes.
  int amount;
  absl::Status answer;
  int target_before;
  int target;
  bool owes_writes;
};
// A request that the autoscaler was told OK of has failed after all.
struct RequestAbandoned : Warning {
  absl::Status why;
};
// The same, for one machine's removal.
struct MachineKept : Info {
  InstanceId instance;
  absl::Status why;
};
// Machines came, or the size fell, before these slots had been given up.
struct ShrinkCancelled : Info {
  int slots;
};
// A growth took over slots that were being given up.
struct SlotsReused : Info {
  int slots;
};

struct ReadSucceeded : Info {};
struct ReadFailed : Warning {
  Outcome outcome;
};
struct WriteApplied : Info {
  Write write;
  std::string request_id;
  int target;
  // Only for a removal.
  DeleteReason reason = DeleteReason::kScaleDown;
};
// A read shows that a removal whose reply was lost took effect.
struct RemovalConfirmed : Info {
  InstanceId instance;
  DeleteReason reason;
};
// It has gone, or is going, though we sent no removal.
struct MachineLost : Warning {
  InstanceId instance;
  bool preemptible;
};
// It was launched, and OCI says that it cannot come up.
struct MachineFailed : Warning {
  InstanceId instance;
  LaunchError error;
};
struct WriteFailed : Warning {
  Write write;
  Outcome outcome;
};
// No write that OCI has acknowledged explains the new size.
struct SizeChanged : Info {
  int from;
  int to;
  // Otherwise it is a write of ours whose reply was lost.
  bool by_someone_else;
};
struct LaunchesBeganToFail : Warning {
  LaunchError error;
  std::string request_id;
};
// A growth of an all-or-nothing pool cannot come whole, and is given back.
struct ShortDelivery : Warning {
  LaunchError error;
};

}  // namespace event

using Event = std::variant<event::Joined, event::Left, event::PoolDeleted, event::PoolCreated,
                           event::Move, event::PauseChanged, event::ProfileProblem, event::Answered,
                           event::RequestAbandoned, event::MachineKept, event::ShrinkCancelled,
                           event::SlotsReused, event::ReadSucceeded, event::ReadFailed,
                           event::WriteApplied, event::RemovalConfirmed, event::MachineLost,
                           event::MachineFailed, event::WriteFailed, event::SizeChanged,
                           event::LaunchesBeganToFail, event::ShortDelivery>;

inline base::Severity SeverityOf(const Event& event) {
  return std::visit([](const auto& what) { return what.severity; }, event);
}

}  // namespace provider
