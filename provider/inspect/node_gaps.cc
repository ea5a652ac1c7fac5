#include "provider/inspect/node_gaps.h"

#include <algorithm>

namespace provider {
namespace {

// They differ from Node to Node, which a pool of one cannot show.
constexpr const char* kPerNodeLabels[] = {"kubernetes.io/hostname",
                                          "hostname",
                                          "displayName",
                                          "internal_addr",
                                          "instance-id_",
                                          "oci.oraclecloud.com/fault-domain",
                                          "oci.oraclecloud.com/host.",
                                          "oci.oraclecloud.com/rdma.",
                                          "last-migration-failure",
                                          "nvidia.com/gfd.timestamp"};
// They come and go, or the autoscaler ignores them.
constexpr const char* kPassingTaints[] = {"node.kubernetes.io/",
                                          "node.cloudprovider.kubernetes.io/",
                                          "ToBeDeletedByClusterAutoscaler",
                                          "DeletionCandidateOfClusterAutoscaler",
                                          "ignore-taint.cluster-autoscaler.kubernetes.io/",
                                          "startup-taint.cluster-autoscaler.kubernetes.io/",
                                          "status-taint.cluster-autoscaler.kubernetes.io/"};

template <typename Prefixes>
bool StartsWithAny(const std::string& key, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return key.starts_with(prefix); });
}

NodeTemplate AsTemplate(const KubeNode& node) {
  NodeTemplate real{.labels = node.labels};
  for (const KubeNode::Taint& taint : node.taints)
    real.taints[{taint.key, taint.effect}] = taint.value;
  for (const auto& [name, amount] : node.allocatable)
    real.allocatable[name] = Quantity::Parse(amount).value_or(Quantity());
  return real;
}

void KeepShared(NodeTemplate& shared, NodeTemplate other) {
  const auto keep_equal = [](auto& entries, const auto& others) {
    std::erase_if(entries, [&](const auto& entry) {
      return !others.contains(entry.first) || others.at(entry.first) != entry.second;
    });
  };
  keep_equal(shared.labels, other.labels);
  keep_equal(shared.taints, other.taints);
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

Comparison CompareWithNodes(const NodeTemplate& promised, const std::vector<KubeNode>& nodes) {
  Comparison result;
  NodeTemplate shared;
  for (const KubeNode& node : nodes) {
    if (!node.ready) continue;
    if (result.nodes++ == 0) shared = AsTemplate(node);
    KeepShared(shared, AsTemplate(node));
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
                      if (!ours && StartsWithAny(key, kPerNodeLabels)) return;
                      result.gaps.push_back({"label", key, ours, real});
                      if (real) result.correction.labels[key] = *real;
                    });
  ForEachDifference(promised.taints, shared.taints,
                    [&](const auto& key, const auto& ours, const auto& real) {
                      if (!ours && StartsWithAny(key.first, kPassingTaints)) return;
                      result.gaps.push_back({"taint", key.first + ":" + key.second, ours, real});
                      if (real) result.correction.taints[key] = *real;
                    });
  return result;
}

}  // namespace provider
