// Which Node is which machine, for the whole fleet. It remembers the Nodes that the autoscaler
// asks about, and those that the watch shows. It reads the snapshot and changes no group.
// Thread-safe.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "absl/status/statusor.h"
#include "base/mutex.h"
#include "provider/fleet/registry/node_matcher.h"
#include "provider/fleet/registry/unmatched_nodes.h"
#include "provider/groups/deletion.h"

namespace provider {

// A machine or a slot, as the autoscaler is told of it.
struct InstanceView {
  enum class State { kCreating, kRunning, kDeleting };
  std::string id;
  State state = State::kRunning;
  std::optional<LaunchError> error;
};

class NodeRegistry {
 public:
  // `snapshot` must outlive the registry.
  explicit NodeRegistry(const Snapshot& snapshot) : snapshot_(snapshot) {}

  // Remembers nothing.
  NodeMatch Match(const NodeRef& node) const;
  // Also remembers a real Node. Its suspects are returned only the first time, as groups worth
  // reading again. Matches nothing if a Node with better proof has the machine.
  NodeMatch Identify(const NodeRef& node, absl::Time now);
  // A Node in any listed node pool, ours or not, shows which OKE cluster this is.
  void NoteListing(const std::vector<PoolSummary>& pools);
  bool IsAnotherClusters(const GroupView& group) const;
  // By Node name, the machines that were found by their addresses.
  void SetAddressMatches(std::map<std::string, InstanceId> matches);
  // With the revisions that their Nodes have shown, which outlast a restart.
  std::vector<MachineView> WithRevisions(std::vector<MachineView> machines) const;

  // Fails if any of the Nodes is not the group's.
  absl::StatusOr<std::vector<Deletion>> ToDeletions(const GroupId& group,
                                                    const std::vector<NodeRef>& nodes,
                                                    absl::Time now);

  // Each machine under its Node's provider id, since the autoscaler deletes, undrained, any
  // instance whose id equals none. Then the slots.
  std::vector<InstanceView> Instances(const GroupView& group, absl::Time now) const;
  // The result must not outlive the registry.
  NodeLookup LookupFor(const GroupId& group, PoolKind kind) const;
  // Empty if none has been seen.
  std::string NodeNameOf(const InstanceId& machine) const;
  // Those that are not leaving.
  std::vector<GroupMachine> MachinesWithoutNode(absl::Time now) const;

 private:
  // The last time that a machine's Node was asked about.
  struct Sighting {
    // The machine as its Node spells it. May be empty.
    InstanceId provider_id;
    std::string node_name;
    absl::Time time = absl::InfinitePast();
    Proof proof = Proof::kName;
    // Whether the Node has been examined, which decodes its labels, and its machine's revision
    // then.
    bool examined = false;
    Revision examined_with;
    Revision stamp;
    // One whose initial labels the Node lacks.
    Revision ruled_out;

    Revision Correct(Revision observed) const {
      if (stamp.known()) return stamp;
      return Compare(observed, ruled_out) == Likeness::kSame ? Revision::Superseded() : observed;
    }
  };

  // False if a Node with better proof has the machine.
  bool Record(const InstanceId& machine, const NodeRef& node, Proof proof, absl::Time now)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // True if the Node corrects its machine's revision.
  bool Examine(const NodeRef& node, const GroupMachine& match)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void NoteDoubts(const NodeRef& node, NodeMatch& match, absl::Time now)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  InstanceView InstanceOf(const MachineView& machine, absl::Time now) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool HasNode(const InstanceId& machine, absl::Time now) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  NodeEvidence::Joins Joins(const GroupId& group, const Machine& machine) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Sweep(absl::Time now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Snapshot& snapshot_;
  // Taken after a group's lock, and before the snapshot's.
  mutable base::Mutex mutex_;
  std::unordered_map<InstanceId, Sighting, InstanceId::ByText, InstanceId::ByText> sightings_
      ABSL_GUARDED_BY(mutex_);
  // For provider ids that hold no OCID, the machine that each last matched.
  std::unordered_map<std::string, InstanceId> by_provider_id_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, InstanceId> by_address_ ABSL_GUARDED_BY(mutex_);
  // What the machines that have matched a Node were launched with, and the OKE clusters that they
  // are in.
  std::map<GroupId, std::set<Revision>> joined_ ABSL_GUARDED_BY(mutex_);
  std::set<ocisdk::ClusterId> clusters_ ABSL_GUARDED_BY(mutex_);
  std::map<PoolId, ocisdk::ClusterId> cluster_of_ ABSL_GUARDED_BY(mutex_);
  UnmatchedNodes unmatched_ ABSL_GUARDED_BY(mutex_);
  // Hashes of the Nodes whose suspects have been returned.
  std::unordered_set<size_t> reported_ ABSL_GUARDED_BY(mutex_);
  absl::Time swept_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
};

}  // namespace provider
