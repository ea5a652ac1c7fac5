#include "provider/replacement/search/cluster_totals.h"

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

Resources CapacityOf(const Node& node) {
  std::map<std::string, std::string> counted;
  for (const char* name : {"cpu", "memory"}) {
    if (node.capacity.contains(name)) counted[name] = node.capacity.Get(name);
  }
  return ParseAmounts(counted);
}

}  // namespace

ClusterTotals::ClusterTotals(const Situation& situation) {
  if (situation.nodes) {
    for (const MatchedNode& one : situation.nodes->all) Add(CapacityOf(*one.node), 1);
  }
  for (const auto& group : situation.fleet.groups) {
    if (group->gone) continue;
    const auto coming = std::ranges::count_if(*group->machines, [&](const MachineView& machine) {
      return machine.stays() && situation.NodeOf(machine.id) == nullptr;
    });
    Add(group->profile->node.ok() ? group->profile->node->capacity : Resources(),
        static_cast<int>(coming + std::ssize(group->slots)));
  }
}

void ClusterTotals::Add(const Resources& capacity, int count) {
  nodes_ += count;
  cores_ += count * AmountOf(capacity, "cpu").value();
  memory_gib_ += count * AmountOf(capacity, "memory").value() / 0x1p30;
}

std::string ClusterTotals::Exceeded(const AutoscalerArgs& limits, const NodeTemplate& node,
                                    int count) const {
  ClusterTotals after = *this;
  after.Add(node.capacity, count);
  if (after.nodes_ > limits.nodes.max) return "--max-nodes-total";
  if (after.cores_ > limits.cores.max) return "--cores-total";
  if (after.memory_gib_ > limits.memory_gib.max) return "--memory-total";
  // It counts by labels' values that only the autoscaler's own view has, so it is taken to be full.
  return limits.limits_gpus && HasCountedGpu(node.allocatable) ? "--gpu-total" : "";
}

std::string ClusterTotals::Undercut(const AutoscalerArgs& limits, const Node& node) const {
  if (limits.cores.min == 0 && limits.memory_gib.min == 0) return "";
  ClusterTotals after = *this;
  after.Add(CapacityOf(node), -1);
  return after.cores_ < limits.cores.min             ? "--cores-total"
         : after.memory_gib_ < limits.memory_gib.min ? "--memory-total"
                                                     : "";
}

}  // namespace provider
