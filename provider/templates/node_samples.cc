#include "provider/templates/node_samples.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// So that one faulty Node does not lower a template for ever.
constexpr int kRetiredSamplesKept = 4;
constexpr absl::Duration kFaultyKeptFor = absl::Hours(1);
constexpr size_t kMostTemplates = 1000;
// Controllers rewrite a new Node's taints within seconds, which hides who set each.
constexpr absl::Duration kNewbornFor = absl::Seconds(30);

void ReadAmounts(const Node& node, LearntTemplate& seen) {
  for (const auto& [name, text] : node.allocatable) {
    const auto allocatable = Quantity::Parse(text);
    const auto capacity = Quantity::Parse(node.capacity.Get(name));
    const bool added = IsExtendedResource(name) && node.by_others->resources.contains(name);
    if (!allocatable.ok() || !capacity.ok() || added) continue;
    // A device plugin that is not up yet, or whose devices are unhealthy.
    if (*allocatable == Quantity() && !name.starts_with("hugepages-")) continue;
    seen.capacity[name] = {IsExtendedResource(name) ? *allocatable : *capacity, node.name};
    seen.allocatable[name] = {*allocatable, node.name};
  }
}

// Those that it surely registered with.
Taints FirstTaintsOf(const Node& node, absl::Time now) {
  const bool sure = !node.by_others->taints ||
                    (!node.by_others->taints_by_hand && now - node.created < kNewbornFor);
  return sure ? node.AsTemplate().taints : Taints();
}

LearntTemplate LookAt(const Node& node, const PoolDescription& pool, const InstanceId& machine,
                      const Taints& born_with, bool fresh) {
  LearntTemplate seen{.settled = !fresh, .fresh_nodes = fresh ? 1 : 0, .node = node.name};
  ReadAmounts(node, seen);
  for (const auto& [key, value] : node.labels) {
    const bool names_this_node = value == node.name ||
                                 std::ranges::count(node.addresses, value) > 0 ||
                                 (value.size() > 20 && absl::StrContains(machine.str(), value));
    // A twin has initial labels of its own.
    if (IsPerNodeLabel(key) || key == kComputeClusterLabel || names_this_node ||
        pool.initial_labels.contains(key))
      continue;
    if ((!fresh && !IsOkeLabel(key)) || node.by_others->labels_by_hand.contains(key)) continue;
    const bool later = node.by_others->labels.contains(key) && !IsOkeLabel(key);
    (later ? seen.later_labels : seen.labels)[key] = IsPlacementLabel(key) ? "" : value;
  }
  for (const Node::Taint& taint : node.taints) {
    if (fresh && !IsLifecycleTaint(taint.key))
      (born_with.contains({taint.key, taint.effect})
           ? seen.taints
           : seen.later_taints)[{taint.key, taint.effect}] = taint.value;
  }
  return seen;
}

bool HasGpus(const LearntTemplate& seen) {
  return std::ranges::any_of(seen.capacity,
                             [](const auto& one) { return IsGpuResource(one.first); });
}

// Beyond what a kernel keeps for itself.
bool LacksMemory(const LearntTemplate& seen, double bytes) {
  const auto memory = seen.capacity.find("memory");
  return memory != seen.capacity.end() && memory->second.amount.value() < 0.9 * bytes - 0x1p30;
}

// Of two looks at one Node.
LearntTemplate Follow(LearntTemplate last, const LearntTemplate& next) {
  last.settled = next.settled;
  // A driver that restarts lists none for a while.
  if (!next.devices.empty()) last.devices = next.devices;
  if (next.fresh_nodes == 0) {
    // What changes now is that Node's own affair. But a GPU's driver can take this long, and an old
    // Node's device plugin may have been down at the first look.
    const bool had_gpus = HasGpus(last);
    for (const auto& [name, seen] : next.capacity) {
      if (IsGpuResource(name) ? had_gpus : last.fresh_nodes > 0) continue;
      last.capacity.emplace(name, seen);
      last.allocatable.emplace(name, next.allocatable.at(name));
    }
    return last;
  }
  // A label or taint counts as registered with only if it has been there throughout.
  const auto follow = [](auto& sure, auto& later, auto all, const auto& more) {
    Overlay(all, more);
    KeepEqual(sure, all);
    std::erase_if(all, [&](const auto& entry) { return sure.contains(entry.first); });
    later = std::move(all);
  };
  for (const auto& label : next.labels) {
    if (IsOkeLabel(label.first)) last.labels.insert(label);
  }
  follow(last.labels, last.later_labels, next.labels, next.later_labels);
  follow(last.taints, last.later_taints, next.taints, next.later_taints);
  last.capacity = next.capacity;
  last.allocatable = next.allocatable;
  return last;
}

}  // namespace

void NodeSamples::Add(const PoolSummary& summary, const PoolDescription& pool,
                      const InstanceId& machine, const Node& node, absl::Time now,
                      std::vector<std::string> devices) {
  const bool fresh = now - node.created < kFreshFor;
  const Taints& born_with = born_with_.try_emplace(machine, FirstTaintsOf(node, now)).first->second;
  LearntTemplate seen = LookAt(node, pool, machine, born_with, fresh);
  seen.devices = std::move(devices);
  if (!node.ready || !IsPlausible(seen, pool.shape)) return;

  const TemplateKey key = TemplateKeyOf(summary, pool);
  std::vector<Sample>& samples = samples_[key];
  std::erase_if(samples,
                [&](const Sample& sample) { return !IsPlausible(sample.seen, pool.shape); });
  // Before a restart, this Node may have been all that the template came from.
  const auto same = std::ranges::find_if(samples, [&](const Sample& sample) {
    const auto from_it = [&](const auto& amount) { return amount.second.node == node.name; };
    return sample.machine == machine ||
           (sample.machine.empty() && sample.seen.fresh_nodes == 1 &&
            sample.seen.node == node.name && std::ranges::all_of(sample.seen.allocatable, from_it));
  });
  if (same == samples.end()) {
    samples.push_back({machine, std::move(seen)});
  } else {
    *same = {machine, Follow(same->seen, seen)};
  }
  Recompute(key, now);
}

void NodeSamples::Retire(const InstanceId& machine, absl::Time now) {
  born_with_.erase(machine);
  for (auto& [key, samples] : samples_) {
    const auto found = std::ranges::find(samples, machine, &Sample::machine);
    if (found == samples.end()) continue;
    found->machine = {};
    if (std::ranges::any_of(samples, [&](const Sample& other) {
          return LacksMemory(found->seen, other.seen.capacity.at("memory").amount.value());
        })) {
      samples.erase(found);
      return Recompute(key, now);
    }
    // Old Nodes show no labels or taints, so they must not push out those that did.
    const auto alike = [fresh = found->seen.fresh_nodes > 0](const Sample& one) {
      return one.machine.empty() && (one.seen.fresh_nodes > 0) == fresh;
    };
    if (std::ranges::count_if(samples, alike) > kRetiredSamplesKept)
      samples.erase(std::ranges::find_if(samples, alike));
    return Recompute(key, now);
  }
}

void NodeSamples::ForgetFaulty(const PoolSummary& summary, const PoolDescription& pool,
                               absl::Time now) {
  const TemplateKey key = TemplateKeyOf(summary, pool);
  if (!templates_.contains(key)) return;
  const auto& [learnt, updated] = templates_.at(key);
  const std::vector<Sample>& samples = samples_.at(key);
  if (samples.size() > 1 || !samples.front().machine.empty() || learnt.fresh_nodes > 1 ||
      now - updated < kFaultyKeptFor || !LacksMemory(learnt, pool.shape.memory_gb * 0x1p30))
    return;
  templates_.erase(key);
  samples_.erase(key);
}

void NodeSamples::Restore(const LearntTemplates& stored) {
  for (const auto& [key, dated] : stored) {
    std::vector<Sample>& samples = samples_[key];
    const bool watched =
        std::ranges::any_of(samples, [](const Sample& one) { return !one.machine.empty(); });
    const auto ours = templates_.find(key);
    // The store could not be read at the start, and only old Nodes have been seen since.
    if (ours != templates_.end() && ours->second.learnt.fresh_nodes == 0 &&
        dated.learnt.fresh_nodes > 0) {
      samples.insert(samples.begin(), {InstanceId(), dated.learnt});
      Recompute(key, std::max(ours->second.updated, dated.updated));
      continue;
    }
    if (watched || (ours != templates_.end() && ours->second.updated >= dated.updated)) continue;
    samples = {{InstanceId(), dated.learnt}};
    templates_[key] = dated;
  }
}

LearntTemplate NodeSamples::Combine(const std::vector<Sample>& samples) {
  LearntTemplate all = samples.front().seen;
  for (const Sample& sample : samples) {
    const bool second_node =
        all.fresh_nodes > 0 && sample.seen.fresh_nodes > 0 && all.node != sample.seen.node;
    KeepSound(all.capacity, sample.seen.capacity);
    KeepSound(all.allocatable, sample.seen.allocatable);
    KeepAgreed(all, sample.seen);
    all.settled |= sample.seen.settled;
    if (second_node) all.fresh_nodes = 2;
  }
  // The fewest, and of those the newest.
  for (const Sample& sample : samples) {
    const std::vector<std::string>& devices = sample.seen.devices;
    if (!devices.empty() && (all.devices.empty() || devices.size() <= all.devices.size()))
      all.devices = devices;
  }
  if (all.fresh_nodes == 2) Overlay(all.labels, std::exchange(all.later_labels, {}));
  // A Node that went while still fresh may never have had time to start its device plugins, and one
  // without any GPU may only lack its driver.
  const auto some_node_lacks = [&](const auto& resource) {
    return std::ranges::any_of(samples, [&](const Sample& one) {
      return (one.seen.settled || !one.machine.empty()) &&
             !one.seen.capacity.contains(resource.first) &&
             (!IsGpuResource(resource.first) || HasGpus(one.seen));
    });
  };
  std::erase_if(all.capacity, some_node_lacks);
  std::erase_if(all.allocatable, some_node_lacks);
  return all;
}

void NodeSamples::Recompute(const TemplateKey& key, absl::Time now) {
  const LearntTemplate learnt = Combine(samples_.at(key));
  if (templates_.contains(key) && templates_.at(key).learnt == learnt) return;
  // Whole seconds, as it is stored.
  templates_[key] = {learnt, absl::FromUnixSeconds(absl::ToUnixSeconds(now))};
  if (templates_.size() <= kMostTemplates) return;
  const TemplateKey oldest = std::ranges::min_element(templates_, {}, [](const auto& entry) {
                               return entry.second.updated;
                             })->first;
  templates_.erase(oldest);
  samples_.erase(oldest);
}

}  // namespace provider
