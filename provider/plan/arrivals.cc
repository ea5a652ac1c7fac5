#include "provider/plan/arrivals.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

// The learner needs a second or two. Until then the template may promise too much.
constexpr absl::Duration kSampleWait = absl::Seconds(15);
constexpr absl::Duration kLabelWarningAfter = absl::Seconds(30);

// Of the autoscaler's provision time. A hold must end within that, or it spends every loop on
// correcting the pool's size.
constexpr double kShareWaited = 0.8;

// From a machine's launch.
absl::Duration PatienceFor(const GroupView& pool, const Loop& loop) {
  return kShareWaited *
         pool.profile->options.max_provision.value_or(loop.autoscaler.provision_time);
}

// The autoscaler waits for such a Node by itself, and fails every scale-up if it is in no group.
bool AwaitsItsGpus(const Node& node, const Loop& loop) {
  return node.labels.contains(loop.gpu_label) && !HasCountedGpu(ParseAmounts(node.allocatable));
}

bool HasStartupTaint(const Node& node, const Loop& loop) {
  return std::ranges::any_of(node.taints, [&](const Node::Taint& taint) {
    return IsStartupTaint(taint.key, loop.startup_taints) ||
           taint.key.starts_with("startup-taint.") || taint.key.starts_with("ignore-taint.");
  });
}

// A plugin lists all its devices at once. But it may offer the cards whole before it shares them.
bool ShowsAFault(const Shortfall& shortfall, const GroupView& pool) {
  const std::optional<LaunchSpec>& launch_spec = pool.profile->launch_spec;
  const Quantity cards = Quantity::Units(launch_spec ? launch_spec->shape.gpus : 0);
  return std::ranges::any_of(shortfall.devices, [&](const auto& device) {
    return device.second > Quantity() && !(IsGpuResource(device.first) && device.second == cards);
  });
}

}  // namespace

std::vector<InstanceId> Arrivals::UnseenIn(const GroupView& pool) const {
  std::vector<InstanceId> unseen;
  if (!machines_ || machines_ == pool.machines) return unseen;
  std::set<absl::string_view> seen;
  for (const MachineView& machine : *machines_) seen.insert(machine.id.str());
  for (const MachineView& machine : *pool.machines) {
    if (machine.stays() && !seen.contains(machine.id.str())) unseen.push_back(machine.id);
  }
  return unseen;
}

void Arrivals::Admit(const GroupView& pool, const Loop& loop) {
  const std::vector<InstanceId> unseen = UnseenIn(pool);
  const bool first = std::exchange(machines_, pool.machines) == nullptr;
  std::map<InstanceId, Arrival> before = std::exchange(arrivals_, {});
  for (const MachineView& machine : *pool.machines) {
    if (!machine.stays()) continue;
    if (before.contains(machine.id)) {
      arrivals_.insert(before.extract(machine.id));
      continue;
    }
    const Node* node = loop.NodeOf(machine.id);
    const bool witnessed = std::ranges::count(unseen, machine.id) > 0 ||
                           (first && node == nullptr && machine.state == MachineState::kBooting);
    absl::Time since =
        machine.born == absl::InfinitePast() ? loop.now : std::min(loop.now, machine.born);
    if (node != nullptr) since = std::min(since, loop.now - (loop.wall_now - node->created));
    const bool young = first && node != nullptr && loop.now - since < PatienceFor(pool, loop);
    // Without the watch, it takes a loop to hear of the Nodes.
    const bool lacks_node = !loop.HasNode(machine.id) && (loop.nodes || !first);
    if (witnessed || young || lacks_node) arrivals_[machine.id] = {since, witnessed};
  }
}

void Arrivals::Step(const GroupView& pool, const Loop& loop) {
  if (Compare(std::exchange(sizing_, pool.profile->sizing), pool.profile->sizing) ==
      Likeness::kDifferent)
    promise_ = {};
  Admit(pool, loop);
  std::vector<InstanceId> ended;
  for (auto& [machine, arrival] : arrivals_) {
    const Node* node = loop.NodeOf(machine);
    if (!(node != nullptr ? Follow(machine, *node, arrival, pool, loop)
                          : FollowWithoutNode(machine, arrival, pool, loop)))
      ended.push_back(machine);
  }
  for (const InstanceId& machine : ended) arrivals_.erase(machine);
  promise_.Step(loop);
}

bool Arrivals::FollowWithoutNode(const InstanceId& machine, Arrival& arrival, const GroupView& pool,
                                 const Loop& loop) {
  const bool overdue = loop.now - arrival.since >= PatienceFor(pool, loop);
  arrival.warning = {};
  if (!loop.HasNode(machine)) {
    arrival.stage = overdue                           ? Stage::kOverdue
                    : arrival.witnessed || loop.nodes ? Stage::kNoNode
                                                      : Stage::kUnknown;
    return true;
  }
  // With the watch, the autoscaler has only heard of the Node a moment sooner.
  arrival.stage = loop.nodes ? Stage::kUnready : Stage::kRegistered;
  return !overdue && (arrival.witnessed || loop.nodes);
}

std::optional<bool> Arrivals::OthersExceed(const Shortfall& shortfall, const GroupView& pool,
                                           const Loop& loop) const {
  std::optional<bool> exceed;
  for (const MachineView& machine : *pool.machines) {
    const Node* node = loop.NodeOf(machine.id);
    if (node == nullptr || !machine.stays() || arrivals_.contains(machine.id) ||
        pool.IsUnlikeNewOnes(machine))
      continue;
    if (Exceeds(*node, shortfall, loop)) return true;
    // One that has had the device is faulty, and shows nothing.
    if (std::ranges::none_of(shortfall.devices, [&](const auto& device) {
          return node->capacity.contains(device.first);
        }))
      exceed = false;
  }
  return exceed;
}

Shortfall Arrivals::Awaited(const Node& node, const GroupView& pool, const Loop& loop) const {
  if (!pool.profile->node.ok()) return {};
  Shortfall shortfall =
      ShortfallOf(node, Without(*pool.profile->node, withheld()), loop.pending.selected);
  shortfall.drivers = DriversLacking(node, *pool.profile, withheld(), loop);
  // What none of the pool's older Nodes has is not late: no plugin offers it.
  std::erase_if(shortfall.devices, [&](const auto& device) {
    return device.second == Quantity() && OthersExceed({.devices = {device}}, pool, loop) == false;
  });
  return shortfall;
}

bool Arrivals::Follow(const InstanceId& machine, const Node& node, Arrival& arrival,
                      const GroupView& pool, const Loop& loop) {
  const auto current = std::ranges::find(*pool.machines, machine, &MachineView::id);
  // The template says nothing of it any more, so the autoscaler can only wait for it to be Ready.
  const bool unlike = pool.IsUnlikeNewOnes(*current);
  const Shortfall lacks = unlike ? Shortfall() : Awaited(node, pool, loop);
  if (node.ready) arrival.ready = std::min(arrival.ready, loop.now);
  if (node.ready && !lacks.lacks_devices()) arrival.equipped = std::min(arrival.equipped, loop.now);
  const bool faulty = ShowsAFault(lacks, pool);
  // Once there is a Node, the pool's own provision time may be withheld with its other options.
  if (faulty || loop.now - arrival.since >= PatienceFor(pool, loop) ||
      loop.wall_now - node.created >= kShareWaited * loop.autoscaler.provision_time ||
      (!lacks.labels.empty() && loop.now - arrival.equipped >= kLabelWait)) {
    if (node.ready && !lacks.empty() && (arrival.witnessed || !faulty)) {
      const bool conclusive =
          !faulty && (!lacks.lacks_devices() || OthersExceed(lacks, pool, loop) != true);
      promise_.OnShortNode(machine, node, lacks, conclusive, loop.now);
    }
    return false;
  }
  arrival.warning = {};
  if (!lacks.labels.empty() && loop.now - arrival.equipped >= kLabelWarningAfter) {
    arrival.warning = absl::StrCat("its new Node ", base::Printable(node.name), " still lacks ",
                                   Shortfall{lacks.labels}.Describe(),
                                   ", which the template has and a pod selects; no other node "
                                   "is bought for that pod meanwhile");
  }
  const bool awaits_sample = !unlike && arrival.witnessed && pool.profile->awaits_sample &&
                             loop.now - arrival.ready < kSampleWait;
  const bool awaits_gpus = AwaitsItsGpus(node, loop);
  const bool only_gpus =
      awaits_gpus && lacks.labels.empty() && lacks.drivers.empty() && lacks.devices.size() <= 1;
  const bool needs_hold = !only_gpus && (!lacks.empty() || awaits_sample);
  const bool needed_hold = std::exchange(arrival.needed_hold, needs_hold);
  const Stage last = arrival.stage;
  if (!node.ready || awaits_gpus || HasStartupTaint(node, loop)) {
    arrival.stage = Stage::kUnready;
  } else {
    arrival.stage = needs_hold || needed_hold ? Stage::kHeld : Stage::kComplete;
  }
  if (arrival.stage != Stage::kComplete) return true;
  if (arrival.witnessed) promise_.OnNewNode(node, loop);
  // The autoscaler waits for a DRA driver as for an unready Node, and we cannot see it come.
  if (!loop.published && !pool.profile->drivers.empty() && pool.profile->options.any()) {
    arrival.stage = Stage::kRegistered;
    return true;
  }
  return last == Stage::kUnready;
}

bool Arrivals::IsComing(const InstanceId& machine) const {
  const auto found = arrivals_.find(machine);
  if (found == arrivals_.end()) return false;
  const Stage stage = found->second.stage;
  return stage == Stage::kNoNode || stage == Stage::kUnready || stage == Stage::kHeld;
}

std::set<InstanceId> Arrivals::Coming() const {
  std::set<InstanceId> coming;
  for (const auto& [machine, arrival] : arrivals_) {
    if (IsComing(machine)) coming.insert(machine);
  }
  return coming;
}

bool Arrivals::MayHaveUnreadyNode(bool watched) const {
  return std::ranges::any_of(arrivals_, [&](const auto& entry) {
    const Stage stage = entry.second.stage;
    return stage == Stage::kNoNode ? !watched
                                   : stage != Stage::kUnknown && stage != Stage::kOverdue;
  });
}

bool Arrivals::NeedsOwnProvisionTime(const Loop& loop) const {
  return std::ranges::any_of(arrivals_, [&](const auto& entry) {
    return entry.second.stage == Stage::kNoNode &&
           loop.now - entry.second.since >= kShareWaited * loop.autoscaler.provision_time;
  });
}

std::set<InstanceId> Arrivals::Held() const {
  std::set<InstanceId> held;
  for (const auto& [machine, arrival] : arrivals_) {
    if (arrival.stage == Stage::kHeld) held.insert(machine);
  }
  return held;
}

std::vector<InstanceId> Arrivals::Unregistered() const {
  std::vector<InstanceId> overdue;
  for (const auto& [machine, arrival] : arrivals_) {
    if (arrival.stage == Stage::kOverdue) overdue.push_back(machine);
  }
  return overdue;
}

std::vector<std::string> Arrivals::Warnings() const {
  if (const std::string broken = promise_.Warning(); !broken.empty()) return {broken};
  for (const auto& [machine, arrival] : arrivals_) {
    if (arrival.warning) return {*arrival.warning};
  }
  return {};
}

}  // namespace provider
