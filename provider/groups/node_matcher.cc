#include "provider/groups/node_matcher.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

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

PoolId ClaimedPool(const NodeRef& node) {
  const std::string* node_pool = node.annotation("oci.oraclecloud.com/node-pool-id");
  if (node_pool != nullptr && !node_pool->empty()) return PoolId(*node_pool);
  return PoolId(MarkedId(node, "instancepool-id_prefix", "instancepool-id_suffix",
                         "oci.oraclecloud.com/instancepool-id"));
}

bool AnyExists(const std::vector<MachineKeys>& machines) {
  return std::ranges::any_of(machines, [](const auto& machine) { return !machine.terminated; });
}

// In lower case. Empty if the provider id is of a kind that stands for something else.
std::string HostName(const NodeRef& node) {
  const absl::string_view id = node.provider_id;
  if (!MayBeSelfManaged(id)) return "";
  return absl::AsciiStrToLower(id.empty() ? node.name : id.substr(id.find("//") + 2));
}

// For a Node whose provider id holds no OCID.
std::vector<MachineKeys> CandidatesWithoutOcid(const NodeRef& node, const PoolId& claimed,
                                               const Snapshot& snapshot) {
  const std::string marked =
      MarkedId(node, "instance-id_prefix", "instance-id_suffix", "oci.oraclecloud.com/instance-id");
  if (!marked.empty()) return snapshot.MachinesWithId(marked);

  std::vector<MachineKeys> learnt = snapshot.MachinesWithId(node.provider_id);
  if (AnyExists(learnt)) return learnt;
  std::vector<MachineKeys> named = snapshot.MachinesNamed(HostName(node));
  if (!ocisdk::OcidType(claimed.str()).empty()) {
    std::erase_if(named, [&](const MachineKeys& machine) { return machine.pool != claimed; });
  }
  return named.empty() ? learnt : named;
}

}  // namespace

bool MayBeSelfManaged(absl::string_view provider_id) {
  return provider_id.empty() || absl::StartsWith(provider_id, "k3s://") ||
         absl::StartsWith(provider_id, "rke2://");
}

Victim::Reason ReasonFor(const NodeRef& node) {
  const std::string* reason = node.annotation("k8s.io/cluster-autoscaler/fake-node-reason");
  if (reason == nullptr) return Victim::Reason::kScaleDown;
  return reason->empty() ? Victim::Reason::kWholeGroup : Victim::Reason::kStray;
}

NodeMatch MatchNode(const NodeRef& node, const Snapshot& snapshot) {
  if (node.provider_id.size() > kLongestNodeId || node.name.size() > kLongestNodeId) return {};
  if (const std::optional<PoolId> pool = PoolOfSlot(node.provider_id)) return {*pool};

  const absl::string_view ocid = absl::StripPrefix(node.provider_id, "oci://");
  std::vector<MachineKeys> candidates =
      absl::StartsWith(ocid, "ocid1.") ? snapshot.MachinesWithId(ocid)
                                       : CandidatesWithoutOcid(node, ClaimedPool(node), snapshot);
  // Names are reused, and a machine can move from one pool to another.
  if (AnyExists(candidates)) std::erase_if(candidates, std::mem_fn(&MachineKeys::terminated));
  if (candidates.size() == 1) return {candidates[0].pool, std::move(candidates[0])};

  // A full domain name is too weak a match to delete by, and enough to be careful.
  if (const std::string host = HostName(node); candidates.empty()) {
    candidates = snapshot.MachinesNamed(host.substr(0, host.find('.')));
  }
  NodeMatch none;
  for (const MachineKeys& machine : candidates) none.suspects.push_back(machine.pool);
  if (const PoolId claimed = ClaimedPool(node); !claimed.empty()) none.suspects.push_back(claimed);
  return none;
}

}  // namespace provider
