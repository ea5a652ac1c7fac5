#include "provider/plan/pool_progress.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// Only then does the autoscaler copy a Ready Node.
constexpr absl::Duration kStableAfter = absl::Minutes(1);
// By how much a kubelet's clock may differ from the API server's.
constexpr absl::Duration kKubeletClockError = absl::Seconds(30);

bool IsCopied(const Node& node, absl::Time wall_now) {
  return node.ready && !node.cordoned && wall_now - node.ready_changed > kStableAfter &&
         !node.HasTaint(kDeletionTaint);
}

bool IsOtherTaint(const Node::Taint& taint, const NodeTemplate& promised) {
  return !IsLifecycleTaint(taint.key) && !promised.taints.contains({taint.key, taint.effect});
}

bool HasOtherTaint(const Node& node, const NodeTemplate& promised) {
  return std::ranges::any_of(
      node.taints, [&](const Node::Taint& taint) { return IsOtherTaint(taint, promised); });
}

// If another Node has the taint too, it may be that every new one gets it.
bool IsSingledOut(const Node& node, const NodeTemplate& promised, const GroupView& pool,
                  const Loop& loop) {
  return node.by_others->taints_by_hand &&
         std::ranges::any_of(node.taints, [&](const Node::Taint& taint) {
           const auto has_it = [&](const MachineView& machine) {
             const Node* other = loop.NodeOf(machine.id);
             return other != nullptr && other->HasTaint(taint.key);
           };
           return taint.effect != "PreferNoSchedule" && IsOtherTaint(taint, promised) &&
                  std::ranges::count_if(*pool.machines, has_it) == 1;
         });
}

bool PromisesDevices(const NodeTemplate& node) {
  return std::ranges::any_of(
      node.allocatable, [](const auto& resource) { return IsExtendedResource(resource.first); });
}

// Every kubelet sets these two.
bool PromisesASelectedLabel(const NodeTemplate& node, const Selections& selected) {
  return std::ranges::any_of(node.labels, [&](const auto& label) {
    return label.first != kArchitectureLabel && label.first != "kubernetes.io/os" &&
           Selects(selected, label);
  });
}

// A Node with none of a device is faulty only if it or another shows that a plugin offers them.
// When a plugin stops, the kubelet keeps its resource, at zero.
bool IsFaulty(const Node& node, const Shortfall& lacks, const GroupView& pool, const Loop& loop) {
  const auto another_exceeds = [&](const MachineView& machine) {
    const Node* other = loop.NodeOf(machine.id);
    return other != nullptr && !pool.IsUnlikeNewOnes(machine) &&
           Exceeds(*other, {.devices = lacks.devices, .drivers = lacks.drivers}, loop);
  };
  return std::ranges::any_of(
             lacks.devices,
             [&](const auto& device) { return node.capacity.contains(device.first); }) ||
         std::ranges::any_of(*pool.machines, another_exceeds);
}

bool Fits(const PodRules& pod, const NodeTemplate& node) {
  const Selections selected = pod.nodes.Selected();
  const auto has_room = [&](const auto& request) {
    return request.second <= AmountOf(node.allocatable, request.first);
  };
  const auto has_label = [&](const auto& wanted) {
    const auto label = node.labels.find(wanted.first);
    return label != node.labels.end() && Selects(selected, *label);
  };
  return std::ranges::all_of(pod.requests, has_room) && std::ranges::all_of(selected, has_label);
}

bool NeedsSurge(const GroupView& pool, const Loop& loop) {
  if (pool.target != pool.limits.max || !pool.family.empty() || !pool.profile->split_outdated ||
      !pool.profile->node.ok() || loop.pending.pods.empty())
    return false;
  std::vector<NodeTemplate> old_nodes;
  for (const MachineView& machine : *pool.machines) {
    if (machine.leaving) continue;
    const Node* node = loop.NodeOf(machine.id);
    if (node == nullptr || !pool.IsUnlikeNewOnes(machine)) return false;
    old_nodes.push_back(node->AsTemplate());
  }
  return !old_nodes.empty() && std::ranges::any_of(loop.pending.pods, [&](const auto& pod) {
    return Fits(*pod->rules, *pool.profile->node) &&
           std::ranges::none_of(old_nodes,
                                [&](const NodeTemplate& old) { return Fits(*pod->rules, old); });
  });
}

}  // namespace

std::vector<std::string> PoolHealth::Describe() const {
  std::vector<std::string> lines;
  const auto add = [&](size_t count, const char* what, const std::string& first) {
    lines.push_back(
        absl::StrCat(count, what, ": ", base::Printable(first), count > 1 ? " and others" : ""));
  };
  if (!unready_nodes.empty()) add(unready_nodes.size(), " Node(s) NotReady", unready_nodes[0]);
  if (!faulty_nodes.empty()) add(faulty_nodes.size(), " Node(s) short of devices", faulty_nodes[0]);
  if (!unregistered.empty())
    add(unregistered.size(), " machine(s) never joined", unregistered[0].str());
  return lines;
}

void PoolProgress::Step(const GroupView& pool, const Loop& loop) {
  const PoolProfile& profile = *pool.profile;
  arrivals_.Step(pool, loop);
  const auto waiting = static_cast<int>(
      std::ranges::count_if(pool.slots, [](const Slot& slot) { return !slot.error; }));
  const int coming = static_cast<int>(arrivals_.Coming().size()) + waiting;
  target_ = pool.target;
  growing_ = coming > 0 || !pool.slots.empty();
  was_full_ |= !growing_;
  coming_ = pool.retired ? 0 : coming;
  unclaimed_ = loop.new_autoscaler ? coming_ : std::min(coming_, unclaimed_);
  zones_.Step(pool, growing_, loop);
  if (profile.all_or_nothing || forgotten_.any()) forgotten_.Step(pool, waiting, arrivals_, loop);

  KeptCopy::Facts facts{.sizing = profile.sizing, .growing = growing_, .listed = loop.listed};
  facts.template_needed = !zones_.zone().empty();
  ExamineNodes(pool, loop, facts);
  const std::set<InstanceId> before = std::exchange(aside_, SetAside(pool));
  facts.lost_a_misleading_node =
      !loop.new_autoscaler && std::ranges::any_of(aside_, [&](const InstanceId& machine) {
        return !before.contains(machine) && loop.HasNode(machine);
      });
  if (loop.new_autoscaler) copy_ = {};
  copy_.Step(facts);

  const bool has_options = profile.options.any() && loop.autoscaler.options_end_allowance;
  withholds_options_ =
      has_options && !arrivals_.NeedsOwnProvisionTime(loop) &&
      (arrivals_.MayHaveUnreadyNode(loop.nodes != nullptr) || (!loop.nodes && coming > 0));
  needs_surge_ = NeedsSurge(pool, loop);
  depends_on_nodes_ = loop.nodes && profile.node.ok() &&
                      (has_options || profile.awaits_sample || !profile.drivers.empty() ||
                       PromisesDevices(*profile.node) ||
                       PromisesASelectedLabel(*profile.node, loop.pending.selected));
}

void PoolProgress::ExamineNodes(const GroupView& pool, const Loop& loop, KeptCopy::Facts& facts) {
  const PoolProfile& profile = *pool.profile;
  const Shortfall& withheld = arrivals_.withheld();
  const NodeTemplate promised = Without(profile.node.value_or(NodeTemplate()), withheld);
  const bool has_devices = PromisesDevices(promised);
  const std::string zone = zones_.zone();
  misleading_.clear();
  health_ = {.unregistered = arrivals_.Unregistered()};
  // A claim can wake an empty pool only by the template's stand-in.
  facts.model_misleads = !profile.drivers.empty() || !withheld.empty();
  for (const MachineView& machine : *pool.machines) {
    if (!machine.stays()) continue;
    const Node* node = loop.NodeOf(machine.id);
    const bool coming = arrivals_.IsComing(machine.id);
    if (node != nullptr && !node->ready &&
        (!coming || absl::AbsDuration(node->ready_changed - node->created) > kKubeletClockError))
      health_.unready_nodes.push_back(node->name);
    if (coming || (profile.split_outdated && pool.IsUnlikeNewOnes(machine))) continue;
    if (node == nullptr) {
      facts.has_model |= !loop.nodes && loop.HasNode(machine.id);
      continue;
    }
    Shortfall lacks = has_devices && node->ready ? ShortfallOf(*node, promised, {}) : Shortfall();
    if (node->ready) lacks.drivers = DriversLacking(*node, profile, withheld, loop);
    const bool faulty = !lacks.empty() && IsFaulty(*node, lacks, pool, loop);
    if (faulty) health_.faulty_nodes.push_back(node->name);
    if (profile.split_outdated &&
        (faulty || Exceeds(*node, withheld, loop) || IsSingledOut(*node, promised, pool, loop) ||
         (!zone.empty() && ZoneOf(machine.availability_domain.str()) != zone))) {
      misleading_.insert(machine.id);
    } else if (IsCopied(*node, loop.wall_now)) {
      facts.has_model = true;
      facts.model_misleads |= !lacks.empty() || HasOtherTaint(*node, promised);
    }
  }
}

std::set<InstanceId> PoolProgress::SetAside(const GroupView& pool) const {
  std::set<InstanceId> aside;
  if (!pool.profile->split_outdated) return aside;
  // Also while the last ones go, since the autoscaler would copy their Nodes until then. One that
  // is still coming would be bought again.
  for (const MachineView& machine : *pool.machines) {
    if (misleading_.contains(machine.id) ||
        (pool.IsUnlikeNewOnes(machine) && !arrivals_.IsComing(machine.id)))
      aside.insert(machine.id);
  }
  return aside;
}

std::set<InstanceId> PoolProgress::Held(const GroupView& pool) const {
  std::set<InstanceId> held = arrivals_.Held();
  if (!AwaitsNodes(pool)) return held;
  // Their Nodes have not been looked at.
  for (InstanceId& machine : arrivals_.UnseenIn(pool)) held.insert(std::move(machine));
  return held;
}

bool PoolProgress::AwaitsNodes(const GroupView& pool) const {
  return depends_on_nodes_ && (growing_ || pool.target > target_);
}

std::optional<GroupView> PoolProgress::WithRefillsFailed(const GroupView& pool) const {
  if (!pool.retired || pool.limits.paused || !was_full_ || !growing_) return std::nullopt;
  const LaunchError error{"PoolRetired", "a retired pool gets no new machines"};
  GroupView shown = pool;
  for (Slot& slot : shown.slots) slot.error = slot.error.value_or(error);
  std::vector<MachineView> machines = *pool.machines;
  for (MachineView& machine : machines) {
    if (arrivals_.IsComing(machine.id) && !machine.error) machine.error = error;
  }
  shown.machines = std::make_shared<std::vector<MachineView>>(std::move(machines));
  return shown;
}

}  // namespace provider
