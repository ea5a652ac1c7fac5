#include "provider/templates/correction.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

constexpr const char* kKubeletResources[] = {"cpu", "memory", "ephemeral-storage", "pods"};

std::string OriginIn(const std::string& node, const Learnt& learnt) {
  return absl::StrCat("Node ", node, learnt.exact ? "" : ", of another size");
}

template <typename Map>
bool Holds(const Map& map, const typename Map::value_type& entry) {
  const auto found = map.find(entry.first);
  return found != map.end() && found->second == entry.second;
}

bool NodesHaveLabel(const Learnt& learnt, const Labels::value_type& label) {
  const Labels::value_type sought{label.first, IsPlacementLabel(label.first) ? "" : label.second};
  return Holds(learnt.labels, sought) || Holds(learnt.later_labels, sought);
}

bool NodesHaveTaint(const Learnt& learnt, const Taints::value_type& taint) {
  return Holds(learnt.taints, taint) || Holds(learnt.later_taints, taint);
}

}  // namespace

void CorrectInferences(const Learnt& learnt, bool gpus_declared, Draft& draft) {
  NodeTemplate& node = draft.node;
  const auto is_gpu = [](const auto& resource) { return IsGpuResource(resource.first); };
  // Nodes without any may only have lacked their driver, and zero would stop the pool from waking.
  // Nodes with fewer of the shape's cards, and nothing in their place, are faulty.
  const auto shows_a_stack = [&](const auto& resource) {
    return is_gpu(resource) && learnt.allocatable.contains(resource.first) &&
           learnt.allocatable.at(resource.first).amount >= AmountOf(node.capacity, resource.first);
  };
  const bool gpus_learnt = !gpus_declared && std::ranges::any_of(learnt.capacity, shows_a_stack);
  if (gpus_learnt) std::erase_if(node.capacity, is_gpu);
  if (learnt.exact && learnt.settled && !gpus_declared)
    std::erase_if(node.capacity, [&](const auto& resource) { return !is_gpu(resource); });
  for (const auto& [name, seen] : learnt.capacity) {
    if (gpus_learnt || !IsGpuResource(name))
      draft.Add(OriginIn(seen.node, learnt), {.capacity = {{name, seen.amount}}});
  }

  if (learnt.fresh_nodes > 0) {
    const auto was_seen = [&](const std::string& key) {
      return learnt.exact || !DependsOnShape(key);
    };
    std::erase_if(node.labels, [&](const auto& label) {
      return was_seen(label.first) && !NodesHaveLabel(learnt, label);
    });
    std::erase_if(node.taints, [&](const auto& taint) {
      return was_seen(taint.first.first) && !NodesHaveTaint(learnt, taint);
    });
  }
  Labels labels = learnt.labels;
  std::erase_if(labels, [](const auto& label) { return IsPlacementLabel(label.first); });
  draft.Add(OriginIn(learnt.node, learnt), {.labels = labels, .taints = learnt.taints});
}

void CorrectAllocatable(const Learnt& learnt, Draft& draft) {
  const auto has_pages = [](const auto& resource) {
    return resource.first.starts_with("hugepages-") && resource.second > Quantity();
  };
  if (learnt.possible_huge_pages > Quantity() &&
      std::ranges::none_of(draft.node.capacity, has_pages)) {
    // At most half, or a much smaller size could never wake to show what it has.
    const Quantity memory = draft.node.allocatable.at("memory");
    const Quantity half = Quantity::Mebi(memory.units() >> 21);
    draft.Add(draft.origins.allocatable.at("memory") + ", less the huge pages of another size",
              {.allocatable = {{"memory", memory - std::min(half, learnt.possible_huge_pages)}}});
  }
  const auto seen_capacity = [&](const std::string& name) {
    return learnt.capacity.contains(name) ? learnt.capacity.at(name).amount : Quantity();
  };
  for (const auto& [name, seen] : learnt.allocatable) {
    // No device is kept back, unless it is unhealthy.
    if (!draft.node.capacity.contains(name) || IsExtendedResource(name)) continue;
    const Quantity capacity = draft.node.capacity.at(name);
    Quantity amount = capacity - (seen_capacity(name) - seen.amount);
    // Huge pages are taken from ordinary memory, and the user may declare more than were seen.
    for (const auto& [other, size] : draft.node.capacity) {
      if (name == "memory" && other.starts_with("hugepages-"))
        amount = amount - (size - seen_capacity(other));
    }
    draft.Add((amount == seen.amount ? "" : "capacity, less what is kept back on ") +
                  OriginIn(seen.node, learnt),
              {.allocatable = {{name, amount}}});
  }
}

void CorrectDeclarations(const Learnt& learnt, Draft& draft) {
  if (!learnt.exact || learnt.fresh_nodes == 0) return;
  for (const char* name : kKubeletResources) {
    for (const auto& [seen, amounts] : {std::pair(&learnt.capacity, &NodeTemplate::capacity),
                                        {&learnt.allocatable, &NodeTemplate::allocatable}}) {
      if (!seen->contains(name) || AmountOf(draft.node.*amounts, name) <= seen->at(name).amount)
        continue;
      NodeTemplate less;
      (less.*amounts)[name] = seen->at(name).amount;
      draft.Add(OriginIn(seen->at(name).node, learnt), less);
    }
  }
}

std::vector<std::string> DifferencesFrom(const Learnt& learnt, const NodeTemplate& node,
                                         const Labels& initial_labels,
                                         const std::vector<std::string>& startup_taints) {
  std::vector<std::string> differences;
  if (!learnt.exact) return differences;
  for (const auto& [name, amount] : node.allocatable) {
    const auto seen = learnt.allocatable.find(name);
    if (seen == learnt.allocatable.end()) {
      if (learnt.settled && amount > Quantity())
        differences.push_back(absl::StrCat("the template has ", name, ", which its Nodes lack"));
    } else if (const Quantity real = seen->second.amount;
               amount > real || amount.value() < 0.95 * real.value()) {
      const bool corrected = amount > real && learnt.fresh_nodes > 0 &&
                             std::ranges::count(kKubeletResources, name) > 0;
      differences.push_back(absl::StrCat(corrected ? "the settings give " : "the template has ",
                                         amount.Format(name), " of ", name, ", and Node ",
                                         seen->second.node, " has ", real.Format(name)));
    }
  }
  if (learnt.fresh_nodes == 0) return differences;
  for (const auto& label : node.labels) {
    if (!NodesHaveLabel(learnt, label) && !Holds(initial_labels, label)) {
      differences.push_back(absl::StrCat("the template has the label ", label.first, "=",
                                         label.second, ", which its Nodes lack"));
    }
  }
  for (const auto& taint : node.taints) {
    if (!NodesHaveTaint(learnt, taint) && !IsStartupTaint(taint.first.first, startup_taints)) {
      differences.push_back(absl::StrCat("the template has the taint ", FormatTaint(taint),
                                         ", which its Nodes lack"));
    }
  }
  return differences;
}

}  // namespace provider
