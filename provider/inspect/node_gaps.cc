#include "provider/inspect/node_gaps.h"

#include <algorithm>

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

void KeepShared(NodeTemplate& shared, NodeTemplate other) {
  KeepEqual(shared.labels, other.labels);
  KeepEqual(shared.taints, other.taints);
  for (auto& [name, amount] : shared.allocatable)
    amount = std::min(amount, other.allocatable[name]);
}

// Calls `visit` with each key whose values differ. A side that lacks the key has none.
template <typename Map, typename Visit>
void ForEachDifference(const Map& promised, const Map& real, Visit visit) {
  Map both = promised;
  Overlay(both, real);
  for (const auto& entry : both) {
    const auto in = [&](const Map& map) {
      return map.contains(entry.first) ? std::optional(map.at(entry.first)) : std::nullopt;
    };
    if (in(promised) != in(real)) visit(entry.first, in(promised), in(real));
  }
}

}  // namespace

Comparison CompareWithNodes(const NodeTemplate& promised, const std::vector<Node>& nodes,
                            const std::vector<std::string>& startup_taints) {
  Comparison result;
  NodeTemplate shared;
  for (const Node& node : nodes) {
    if (!node.ready) continue;
    if (result.nodes++ == 0) shared = node.AsTemplate();
    KeepShared(shared, node.AsTemplate());
  }
  if (result.nodes == 0) return result;

  ForEachDifference(
      promised.allocatable, shared.allocatable, [&](const std::string& name, auto ours, auto real) {
        const Quantity amount = real.value_or(Quantity());
        if (ours.value_or(Quantity()) == amount) return;
        result.gaps.push_back(
            {"allocatable", name, ours.value_or(Quantity()).Format(name), amount.Format(name)});
        // A GPU driver may still be loading, and zero would stop the pool from waking.
        if (amount > Quantity()) result.correction.allocatable[name] = amount;
      });
  ForEachDifference(promised.labels, shared.labels,
                    [&](const std::string& key, const auto& ours, const auto& real) {
                      if (!ours && (IsPerNodeLabel(key) || IsPlacementLabel(key))) return;
                      result.gaps.push_back({"label", key, ours, real});
                      if (real) result.correction.labels[key] = *real;
                    });
  ForEachDifference(
      promised.taints, shared.taints, [&](const auto& key, const auto& ours, const auto& real) {
        if (!ours && (IsLifecycleTaint(key.first) || IsStartupTaint(key.first, startup_taints)))
          return;
        result.gaps.push_back({"taint", key.first + ":" + key.second, ours, real});
        if (real) result.correction.taints[key] = *real;
      });
  return result;
}

}  // namespace provider
