#include "provider/fleet/registry/node_matcher.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "provider/groups/slots.h"

namespace provider {
namespace {

// The in-tree provider's marks. An OCID is too long for one label, so it is split in two.
std::string MarkedId(const NodeRef& node, const char* prefix_label, const char* suffix_label,
                     const char* annotation) {
  const std::string* id = node.annotation(annotation);
  if (id != nullptr && id->starts_with("ocid1.")) return *id;
  const std::string* prefix = node.label(prefix_label);
  const std::string* suffix = node.label(suffix_label);
  if (prefix != nullptr && suffix != nullptr) return absl::StrCat(*prefix, ".", *suffix);
  return id != nullptr ? *id : "";
}

struct Candidate : GroupMachine {
  Proof proof;
};

std::vector<Candidate> CandidatesFor(const NodeRef& node, const InstanceId& last_match,
                                     const Snapshot& snapshot) {
  std::vector<Candidate> candidates;
  const auto add = [&](std::vector<GroupMachine> machines, Proof proof) {
    for (GroupMachine& machine : machines) candidates.push_back({std::move(machine), proof});
  };
  if (const absl::string_view ocid = OcidIn(node.provider_id); !ocid.empty()) {
    add(snapshot.MachinesWithId(ocid), Proof::kProviderId);
    return candidates;
  }
  add(snapshot.MachinesWithId(MarkedMachine(node)), Proof::kMark);
  std::vector<GroupMachine> named = snapshot.MachinesWithId(last_match.str());
  const bool matched_before =
      std::ranges::any_of(named, [](const auto& known) { return IsLive(known.machine->state); });
  if (!matched_before && KindOfId(node.provider_id) == IdKind::kHostName) {
    const PoolId claimed = ClaimedPool(node);
    for (GroupMachine& other : snapshot.MachinesNamed(HostNameOf(node))) {
      if (other.machine->id != last_match &&
          (ocisdk::OcidType(claimed.str()).empty() || other.group->pool == claimed)) {
        named.push_back(std::move(other));
      }
    }
  }
  add(std::move(named), Proof::kName);
  return candidates;
}

// A Node can outlive its machine and pass to another, so any tie to a live machine beats the best
// tie to a dead one. That still counts, since a lingering Node may be deleted a second time. A
// group that has left keeps its last view, while its pool may already be another group's.
std::tuple<int, Proof, bool> Rank(const Candidate& candidate) {
  const MachineState state = candidate.machine->state;
  return {IsLive(state)                         ? 2
          : state == MachineState::kTerminating ? 1
                                                : 0,
          candidate.proof, !candidate.group->gone};
}

}  // namespace

std::string MarkedMachine(const NodeRef& node) {
  return MarkedId(node, "instance-id_prefix", "instance-id_suffix",
                  "oci.oraclecloud.com/instance-id");
}

PoolId ClaimedPool(const NodeRef& node) {
  const std::string* node_pool = node.annotation("oci.oraclecloud.com/node-pool-id");
  if (node_pool != nullptr && !node_pool->empty()) return PoolId(*node_pool);
  return PoolId(MarkedId(node, "instancepool-id_prefix", "instancepool-id_suffix",
                         "oci.oraclecloud.com/instancepool-id"));
}

NodeMatch MatchNode(const NodeRef& node, const InstanceId& last_match, const Snapshot& snapshot) {
  if (node.oversized()) return {};
  if (const std::optional<GroupId> group = GroupOfSlot(node.provider_id))
    return {{snapshot.Group(*group)}};

  const std::vector<Candidate> candidates = CandidatesFor(node, last_match, snapshot);
  if (const auto best = std::ranges::max_element(candidates, {}, Rank);
      best != candidates.end() && std::ranges::count(candidates, Rank(*best), Rank) == 1) {
    return {*best, best->proof};
  }

  NodeMatch match;
  for (const Candidate& candidate : candidates) match.suspects.push_back(candidate.group->id);
  if (KindOfId(node.provider_id) == IdKind::kHostName) {
    // A full domain name is too weak a match to delete by, and enough to be careful.
    const std::string host = HostNameOf(node);
    for (const GroupMachine& named : snapshot.MachinesNamed(host.substr(0, host.find('.'))))
      match.suspects.push_back(named.group->id);
  }
  if (const auto claimed = snapshot.Group(GroupIdOf(ClaimedPool(node))))
    match.suspects.push_back(claimed->id);
  return match;
}

}  // namespace provider
