#include "provider/fleet/node_tracker.h"

#include "absl/strings/str_cat.h"

namespace provider {

absl::Status NodeTracker::ReadAddresses(const std::vector<GroupMachine>& candidates) {
  std::erase_if(addresses_, [&](const auto& entry) {
    return fleet_.snapshot().MachinesWithId(entry.first.str()).empty();
  });
  for (const auto& [group, machine] : candidates) {
    // It has none until its VNIC is attached.
    if (!addresses_[machine->id].empty()) continue;
    ASSIGN_OR_RETURN(
        addresses_[machine->id],
        cloud_.AddressesOf(group->compartment, machine->id, {clock_.Now() + absl::Seconds(30)}));
  }
  return absl::OkStatus();
}

void NodeTracker::Step(const MatchedNodes& nodes) {
  const auto is_at = [&](const Node& node, const InstanceId& machine) {
    return addresses_.contains(machine) &&
           std::ranges::find_first_of(node.addresses, addresses_.at(machine)) !=
               node.addresses.end();
  };
  std::map<std::string, InstanceId> matches;
  std::vector<const Node*> unmatched;
  for (const auto& [node, match] : nodes.all) {
    if (!MayBeAnyMachine(KindOfId(node->provider_id))) continue;
    if (const auto last = matches_.find(node->name);
        last != matches_.end() && is_at(*node, last->second))
      matches.insert(*last);
    // A dead machine's Node may hold an address that a new machine now has.
    if (node->ready && (match.machine == nullptr || match.group->gone ||
                        match.machine->state == MachineState::kTerminated))
      unmatched.push_back(node.get());
  }

  if (!unmatched.empty() && clock_.Now() >= next_search_) {
    next_search_ = clock_.Now() + interval_;
    // OKE's Nodes always name their OCID, so a self-managed one is on none of its machines.
    const auto may_be_on = [](const Node* node, const GroupMachine& one) {
      return KindOf(one.group->pool) == PoolKind::kInstancePool ||
             KindOfId(node->provider_id) == IdKind::kUnknown;
    };
    std::vector<GroupMachine> candidates = fleet_.nodes().MachinesWithoutNode(clock_.Now());
    std::erase_if(candidates, [&](const GroupMachine& one) {
      // Two clusters' networks may use the same addresses.
      return fleet_.nodes().IsAnotherClusters(*one.group) ||
             std::ranges::none_of(unmatched,
                                  [&](const Node* node) { return may_be_on(node, one); });
    });
    const absl::Status read = ReadAddresses(candidates);
    fleet_.warnings().Set(
        "addresses",
        read.ok() ? "" : absl::StrCat("no Node can be matched by address: ", read.message()));
    for (const Node* node : read.ok() ? unmatched : std::vector<const Node*>()) {
      const auto fits = [&](const GroupMachine& one) {
        return may_be_on(node, one) && is_at(*node, one.machine->id);
      };
      if (std::ranges::count_if(candidates, fits) == 1)
        matches[node->name] = std::ranges::find_if(candidates, fits)->machine->id;
    }
  }
  if (unmatched.empty()) fleet_.warnings().Set("addresses", "");
  if (matches == matches_) return;
  fleet_.nodes().SetAddressMatches(matches_ = std::move(matches));
  fleet_.index().Invalidate();
}

}  // namespace provider
