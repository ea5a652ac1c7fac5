// The entries of a DeleteNodes call, and the rules for which may go ahead. Not thread-safe.
#pragma once

#include <functional>
#include <string>
#include <variant>

#include "absl/status/status.h"
#include "provider/groups/observed_pool.h"
#include "provider/model/action.h"

namespace provider {

struct Deletion {
  // A machine, or a slot's id.
  std::variant<InstanceId, std::string> what;
  DeleteReason reason = DeleteReason::kScaleDown;
};

// What the Nodes that the autoscaler has lately asked about say of one machine.
struct NodeEvidence {
  bool has_node = false;
  // That Node is tied to it by a mark, which stays on the Node if it passes to another machine.
  bool by_mark = false;
  // A Node that matches no single machine may be this one's.
  bool may_have_node = false;
  // A Node has its name, whichever machine that Node claims to be on.
  bool name_in_use = false;
  // Which cluster the pool's machines of its kind join, as far as Nodes have shown since the start.
  enum class Joins { kUnknown, kThisCluster, kAnotherCluster };
  Joins joins = Joins::kUnknown;
};
using NodeLookup = std::function<NodeEvidence(const TrackedMachine&, absl::Time now)>;

// Whether machines may be deleted that nobody has drained. Valid while no argument changes.
class UndrainedCheck {
 public:
  UndrainedCheck(const ObservedPool& pool, const NodeLookup& lookup, absl::Time now)
      : pool_(pool), lookup_(lookup), now_(now) {}

  // OK if the machine was meant for this cluster, and nothing suggests that it has a working Node
  // which the autoscaler overlooked.
  absl::Status Of(const TrackedMachine& tracked, DeleteReason reason);

 private:
  bool AMarkNamesADeadMachine();
  bool SomeMachineMayBeAnothers();

  const ObservedPool& pool_;
  const NodeLookup& lookup_;
  absl::Time now_;
  std::optional<bool> dead_machine_marked_;
  std::optional<bool> may_be_anothers_;
};

// The minimum binds only the scale-down of machines that are not listed as failed.
bool CountsAgainstMinimum(const TrackedMachine& tracked, DeleteReason reason,
                          const NodeEvidence& nodes, absl::Time now);
absl::Status CheckMinimum(int size, int deleted, int min);

}  // namespace provider
