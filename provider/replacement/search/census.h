// The cluster as a search sees it: each node with its pool, price and pods, and what keeps it where
// it is. It borrows the inputs. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "provider/replacement/search/cluster_totals.h"
#include "provider/replacement/search/drain_rules.h"
#include "provider/replacement/search/inputs.h"
#include "provider/scheduling/simulation.h"

namespace provider {

// A Node of one of our machines.
struct Candidate {
  const GroupView& group() const { return *match.group; }

  Simulation::NodeIndex host;
  const Node* node;
  GroupMachine match;
  // Null if its pool has none. Otherwise its scope is known too.
  std::shared_ptr<const ReplacePolicy> policy;
  std::string scope;
  std::optional<double> price;
  // At the start of the search.
  int pods = 0;
  // It is part of a replacement, is still starting, or is on its way out.
  bool busy = false;
};

// The nodes that share a budget.
struct Scope {
  // Of its pools' targets.
  int size = 0;
  int nodes = 0;
  int unready = 0;
  int with_gpu_faults = 0;
  int pods = 0;
  // An unpriced node counts as 1.
  double cost = 0;
};

class Census {
 public:
  explicit Census(const SearchInputs& inputs);

  const SearchInputs& inputs() const { return inputs_; }
  Simulation& simulation() { return simulation_; }
  DrainRules& drain_rules() { return drain_rules_; }
  const ClusterTotals& totals() const { return totals_; }
  std::vector<Candidate>& candidates() { return candidates_; }
  // Null if the machine has no Node.
  const Candidate* Find(const InstanceId& machine) const;
  const std::map<std::string, Scope>& scopes() const { return scopes_; }

  // The pool's size once the replacements under way, and those that were noted, are done.
  int SettledSizeOf(const GroupView& group) const;
  // Its machines that OCI shows, less those that the replacements under way may remove without
  // buying any more. No purchase counts, since it may fail.
  int SureSizeOf(const GroupView& group) const;
  void NoteChange(const GroupId& group, int delta) { changes_[group] += delta; }
  // OKE is cycling it, or rebooting or repairing one of its nodes.
  bool IsInOkesHands(const GroupView& group) const {
    return group.cycling || repaired_.contains(group.id);
  }

  // What keeps the node from going for that reason, wherever its pods might fit. Empty if nothing
  // does.
  std::string ObstacleTo(const Candidate& candidate, Cause cause) const;
  // The first of its pods whose constraints are not all understood, and why. Empty if there is
  // none.
  std::string UncheckedOn(const Candidate& candidate) const;
  Simulation::DrainOptions DrainOptionsFor(const Candidate& candidate) const;

 private:
  void Add(Simulation::NodeIndex host, const MatchedNode& matched);
  void NoteReplacement(const Replacement& replacement);
  std::string ObstacleToFaultyNode(const Candidate& candidate) const;
  std::string ObstacleToDeadNode(const Candidate& candidate) const;

  const SearchInputs& inputs_;
  Simulation simulation_;
  DrainRules drain_rules_;
  const ClusterTotals totals_;
  std::vector<Candidate> candidates_;
  std::unordered_map<absl::string_view, size_t, absl::Hash<absl::string_view>> by_machine_;
  std::map<std::string, Scope> scopes_;
  Scope cluster_;
  std::map<GroupId, int> changes_;
  std::map<GroupId, int> departures_;
  std::set<GroupId> repaired_;
};

}  // namespace provider
