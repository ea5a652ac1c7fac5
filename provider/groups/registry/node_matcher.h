// Which of our machines or slots a Node stands for. Pure functions.
#pragma once

#include <vector>

#include "provider/groups/registry/node_ref.h"
#include "provider/groups/snapshot.h"
#include "provider/groups/state/deletion.h"

namespace provider {

// kScaleDown for a real Node; otherwise why the autoscaler made this one up.
DeleteReason ReasonFor(const NodeRef& node);

// The autoscaler's copy of a template, for a node that is still to come. It may have the provider
// id of the Node that it was copied from.
bool IsPlaceholder(const NodeRef& node);
// It exists in the cluster.
bool IsReal(const NodeRef& node);

// What a provider id holds. An empty one stands for the Node's host name.
enum class IdKind { kOcid, kHostName, kOtherCloud, kUnknown };
IdKind KindOfId(absl::string_view provider_id);
// Such an id does not rule out any machine.
inline bool MayBeAnyMachine(IdKind kind) {
  return kind == IdKind::kHostName || kind == IdKind::kUnknown;
}
// Empty if the provider id holds none.
absl::string_view OcidIn(absl::string_view provider_id);
// In lower case: the one in the provider id, or else the Node's name.
std::string HostNameOf(const NodeRef& node);

// What ties a Node to a machine, weakest first. A mark is the instance-id annotation or its labels.
enum class Proof { kName, kMark, kProviderId };

// The group is null if the Node is none of ours, or might be more than one machine. The machine is
// null for a slot too.
struct NodeMatch : GroupMachine {
  Proof proof = Proof::kName;
  // For a Node that did not match: groups in which its machine may nevertheless be.
  std::vector<GroupId> suspects;
};

// `last_match` is the machine that a Node with this provider id matched before, if any.
NodeMatch MatchNode(const NodeRef& node, const InstanceId& last_match, const Snapshot& snapshot);

}  // namespace provider
