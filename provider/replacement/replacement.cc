#include "provider/replacement/replacement.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

using MoveStage = event::Move::Stage;

// For the marks to show. They never do where Nodes may not be patched.
constexpr absl::Duration kMarkWait = absl::Seconds(30);
// After that a new proposal, with another purchase, is likelier to work.
constexpr absl::Duration kLongestWaitForRoom = absl::Minutes(2);

}  // namespace

const char* NameOf(Replacement::Stage stage) {
  constexpr std::array kNames = {"marking", "buying", "launching", "draining", "undoing", "ended"};
  return kNames.at(static_cast<size_t>(stage));
}

Replacement::Replacement(Proposal proposal, const Situation& situation)
    : proposal_(std::move(proposal)),
      mark_(Mark::Of(proposal_, situation.wall_now).Format()),
      began_(situation.wall_now),
      stage_began_(situation.now),
      deadline_(situation.now + proposal_.policy->timeout),
      remaining_(proposal_.old) {
  for (const OldNode& node : remaining_) holdings_[node.machine] = {};
  for (const Purchase& one : proposal_.purchases) awaited_[one.group] = one.count;
}

std::optional<Replacement> Replacement::Resume(const std::string& mark_text,
                                               const Situation& situation,
                                               const MachineIndex& machines) {
  const std::optional<Mark> mark = Mark::Parse(mark_text);
  if (!mark) return std::nullopt;
  Proposal proposal{.cause = mark->cause, .hourly_saving = mark->hourly_saving};
  for (const auto& [group, count] : mark->purchases) {
    const GroupView* to = situation.Group(group);
    proposal.purchases.push_back({group, to != nullptr ? to->name : group.str(), count});
  }
  std::set<InstanceId> deleted;
  for (const InstanceId& id : mark->old) {
    const GroupMachine* match = machines.FindLive(id);
    const Node* node = situation.NodeOf(id);
    if (match == nullptr || node == nullptr || !match->group->profile->replace) continue;
    proposal.old.push_back({id, node->name});
    if (match->machine->leaving && node->HasTaint(kDeletionTaint)) deleted.insert(id);
    if (proposal.policy) continue;
    proposal.policy = match->group->profile->replace;
    proposal.group = match->group->id;
    proposal.pool_name = match->group->name;
    proposal.scope = ScopeOf(*match->group, *proposal.policy);
  }
  if (proposal.old.empty()) return std::nullopt;

  const absl::Duration timeout = proposal.policy->timeout;
  Replacement resumed(std::move(proposal), situation);
  resumed.mark_ = mark_text;
  resumed.began_ = mark->began;
  resumed.stage_ = Stage::kLaunching;
  resumed.deadline_ = situation.now + std::clamp(timeout - (situation.wall_now - mark->began),
                                                 timeout / 4, timeout);
  resumed.resumed_ = true;
  resumed.any_gone_ = resumed.remaining_.size() < mark->old.size();
  resumed.deleted_ = std::move(deleted);
  for (const auto& group : situation.fleet.groups) {
    if (!mark->purchases.contains(group->id)) continue;
    for (const MachineView& machine : *group->machines) {
      const Node* node = situation.NodeOf(machine.id);
      if (node != nullptr &&
          (node->created < mark->began || node->annotations.contains(kReplacementMark)))
        resumed.known_.insert(machine.id);
    }
  }
  return resumed;
}

void Replacement::OnPurchase(const GroupId& group, const absl::Status& answer, absl::Time now) {
  refusal_.Update(answer);
  if (!answer.ok()) awaited_.erase(group);
  if (stage_ != Stage::kBuying || --unanswered_ > 0) return;
  stage_ = Stage::kLaunching;
  stage_began_ = now;
}

int Replacement::Claim(const GroupId& group, const std::string& scope) {
  if (proposal_.cause != Cause::kUnhealthy || proposal_.pods == 0) return 0;
  if (stage_ == Stage::kMarking || (stage_ == Stage::kBuying && !orders_.empty())) {
    overtaken_ |= !proposal_.purchases.empty() && scope == proposal_.scope;
    return 0;
  }
  const int coming = stage_ <= Stage::kLaunching ? proposal_.CountBoughtIn(group) : 0;
  return coming > 0 && !std::exchange(claimed_, true) ? coming : 0;
}

bool Replacement::needs_all_room(absl::Time now) const {
  // This restarts the autoscaler's clocks for idle nodes, so it lasts only for its next look or
  // two.
  const absl::Duration timeout = proposal_.policy->timeout;
  return stage_ == Stage::kDraining && offered_ && !being_drained_ &&
         proposal_.cause != Cause::kUnhealthy && now - first_offered_ >= timeout / 10 &&
         now - first_offered_ < timeout / 4;
}

std::optional<Replacement::Failure> Replacement::FollowOld(const Surroundings& around) {
  const Situation& situation = around.situation;
  // Another process may have been asked for the deletion.
  if (being_drained_ && around.machines.FindLive(remaining_.front().machine) == nullptr)
    deleted_.insert(remaining_.front().machine);
  const size_t gone = std::erase_if(remaining_, [&](const OldNode& old) {
    return deleted_.contains(old.machine) && around.machines.FindLive(old.machine) == nullptr;
  });
  if (gone > 0) {
    any_gone_ = true;
    offered_ = false;
    first_offered_ = absl::InfiniteFuture();
    deadline_ = situation.now + proposal_.policy->timeout;
  }
  being_drained_ = false;
  for (const OldNode& old : remaining_) {
    const GroupMachine* match = around.machines.FindLive(old.machine);
    const Node* node = situation.NodeOf(old.machine);
    if (match != nullptr && ((match->machine->leaving && deleted_.contains(old.machine)) ||
                             (node != nullptr && node->HasTaint(kDeletionTaint)))) {
      being_drained_ = true;
      continue;
    }
    if (match == nullptr || node == nullptr || match->machine->leaving)
      return Failure{old.name + " has gone by itself"};
    const std::shared_ptr<const ReplacePolicy>& policy = match->group->profile->replace;
    if (match->group->gone || match->group->limits.paused || !policy)
      return Failure{"its pool has been paused, or is no longer to be replaced"};
    if (proposal_.cause != Cause::kUnhealthy &&
        Applies(Cause::kUnhealthy, *node, *match, *policy, situation.wall_now)) {
      if (remaining_.size() > 1) return Failure{old.name + " has died"};
      // It can no longer be drained, but its new node will serve.
      proposal_.cause = Cause::kUnhealthy;
      proposal_.hourly_saving.reset();
    }
    if (!Applies(proposal_.cause, *node, *match, *policy, situation.wall_now))
      return Failure{"the reason no longer holds"};
    if (!policy->IsOpen(situation.wall_now)) return Failure{"the window has closed"};
  }
  return std::nullopt;
}

void Replacement::ClaimNew(const Surroundings& around) {
  for (auto& [group, count] : awaited_) {
    const GroupView* to = around.situation.Group(group);
    if (to == nullptr) continue;
    for (const MachineView& machine : *to->machines) {
      if (stage_ == Stage::kMarking) {
        known_.insert(machine.id);
      } else if (count > 0 && machine.stays() && !known_.contains(machine.id) &&
                 around.taken.insert(machine.id).second) {
        fresh_.insert(machine.id);
        known_.insert(machine.id);
        --count;
      }
    }
  }
  std::erase_if(awaited_, [](const auto& entry) { return entry.second == 0; });
}

std::optional<Replacement::Failure> Replacement::FollowNew(const Surroundings& around) {
  const auto failure = [](absl::string_view why) {
    return Failure{std::string(why), Fault::kLaunch};
  };
  if (overtaken_) return Failure{"the autoscaler has bought a node first"};
  if (stage_ == Stage::kBuying) return std::nullopt;
  ClaimNew(around);
  if (!refusal_.ok())
    return failure(absl::StrCat("no new machine could be bought: ", refusal_.message()));
  for (const InstanceId& id : fresh_) {
    const GroupMachine* match = around.machines.FindLive(id);
    if (match == nullptr || match->machine->leaving) return failure("a new machine did not stay");
    if (match->machine->error && around.situation.NodeOf(id) == nullptr)
      return failure("a new machine cannot boot: " + match->machine->error->message);
    if (proposal_.cause == Cause::kOutdated &&
        (match->group->retired || match->group->IsOutdated(*match->machine)))
      return failure("a new machine is outdated too");
    if (const std::string fault = GpuFaultOf(id, around.situation); !fault.empty())
      return failure("a new node has the condition " + fault);
  }
  for (const auto& [group, count] : awaited_) {
    if (std::optional<Failure> failed = FollowLaunch(group, around)) return failed;
  }
  return std::nullopt;
}

std::string Replacement::GpuFaultOf(const InstanceId& fresh, const Situation& situation) const {
  const Node* node = situation.NodeOf(fresh);
  if (node == nullptr || stage_ != Stage::kDraining || proposal_.cause == Cause::kUnhealthy)
    return "";
  for (const auto& fault : node->gpu_faults) {
    // One that the old nodes have too must not hold up an upgrade.
    const auto lacks_it = [&](const OldNode& old) {
      const Node* other = situation.NodeOf(old.machine);
      return other != nullptr && !other->gpu_faults.contains(fault.first);
    };
    if (proposal_.cause == Cause::kUnhealthyGpu || std::ranges::any_of(remaining_, lacks_it))
      return fault.first;
  }
  return "";
}

std::optional<Replacement::Failure> Replacement::FollowLaunch(const GroupId& group,
                                                              const Surroundings& around) const {
  const auto failure = [](const std::string& why) { return Failure{why, Fault::kLaunch}; };
  const GroupView* to = around.situation.Group(group);
  if (to == nullptr || to->limits.paused)
    return Failure{"the new machine's pool has been paused, or has left"};
  if (stage_ != Stage::kLaunching) return std::nullopt;
  for (const Slot& slot : to->slots) {
    if (slot.error) return failure("the launch failed: " + slot.error->message);
  }
  if (!to->slots.empty()) return std::nullopt;
  if (to->shortage && to->shortage->time >= stage_began_)
    return failure("the launch failed: " + to->shortage->error.message);
  if (around.situation.now - stage_began_ <= 2 * around.read_lag) return std::nullopt;
  return resumed_ ? Failure{"its machine had not been bought before the restart"}
                  : failure("no new machine came");
}

bool Replacement::IsMarked(const Situation& situation) const {
  return situation.now - stage_began_ >= kMarkWait ||
         std::ranges::all_of(remaining_, [&](const OldNode& old) {
           const Node* node = situation.NodeOf(old.machine);
           return node != nullptr && node->annotations.contains(kReplacementMark) &&
                  node->annotations.Get(kReplacementMark) == mark_;
         });
}

bool Replacement::HasArrived(const InstanceId& machine, const Situation& situation) const {
  const Node* node = situation.NodeOf(machine);
  return node != nullptr && node->ready && !situation.arriving.contains(machine);
}

std::optional<Replacement::Change> Replacement::Offer(const Surroundings& around) {
  const OldNode& next = remaining_.front();
  const auto verdict = around.verdicts.find(next.machine);
  // The verdict is older than this loop's Nodes, and one that is not Ready cannot be drained.
  const Node* node = around.situation.NodeOf(next.machine);
  const bool fit = proposal_.cause == Cause::kUnhealthy || (node != nullptr && node->ready);
  offered_ = fit && verdict != around.verdicts.end() && verdict->second.obstacle.empty();
  obstacle_ = verdict != around.verdicts.end() && !being_drained_ ? verdict->second.obstacle : "";
  const absl::Time now = around.situation.now;
  lacks_room_since_ = !obstacle_.empty() && verdict->second.lacks_room
                          ? std::min(lacks_room_since_, now)
                          : absl::InfiniteFuture();
  if (now - lacks_room_since_ >= std::min(proposal_.policy->settle_for, kLongestWaitForRoom))
    return Undo({obstacle_, Fault::kRoom}, around.situation);
  if (!offered_ || first_offered_ != absl::InfiniteFuture()) return std::nullopt;
  first_offered_ = now;
  Change change{proposal_.AsEvent(MoveStage::kDraining)};
  change.event.machine = next.machine;
  change.event.nodes = {next.name};
  return change;
}

Replacement::Failure Replacement::Overdue() const {
  if (stage_ != Stage::kDraining) return {"the new node was not ready in time", Fault::kLaunch};
  return {obstacle_.empty() ? "the autoscaler did not remove the node in time; its log says why"
                            : obstacle_,
          Fault::kDrain};
}

Replacement::Change Replacement::Undo(Failure failure, const Situation& situation) {
  Change change{proposal_.AsEvent(MoveStage::kUndone), failure.fault};
  change.event.why = std::move(failure.why);
  // Once a node has gone, the new ones have its pods.
  const bool bought = stage_ != Stage::kMarking && orders_.empty() && !any_gone_ &&
                      !(awaited_.empty() && fresh_.empty());
  stage_ = bought ? Stage::kUndoing : Stage::kEnded;
  stage_began_ = situation.now;
  deadline_ = situation.now + proposal_.policy->timeout;
  orders_.clear();
  obstacle_.clear();
  offered_ = being_drained_ = false;
  for (const auto& [group, count] : awaited_) {
    const GroupView* to = situation.Group(group);
    if (!bought || to == nullptr || to->slots.empty()) continue;
    std::vector<Slot> slots = to->slots;
    std::ranges::stable_partition(slots, [](const Slot& slot) { return slot.error.has_value(); });
    Order& order = orders_.emplace_back(Order{group});
    for (const Slot& slot : slots) {
      if (std::ssize(order.slots) < count) order.slots.push_back(slot.id);
    }
  }
  return change;
}

void Replacement::SendBack(const Surroundings& around) {
  const Situation& situation = around.situation;
  // A launch may land though its slot was given up.
  const bool may_land = situation.now - stage_began_ <= 2 * around.read_lag && !awaited_.empty();
  if (may_land) ClaimNew(around);
  std::erase_if(fresh_, [&](const InstanceId& id) {
    const GroupMachine* match = around.machines.FindLive(id);
    const auto verdict = around.verdicts.find(id);
    return match == nullptr || match->group->gone || match->group->limits.paused ||
           (verdict != around.verdicts.end() && !verdict->second.obstacle.empty());
  });
  if ((fresh_.empty() && !may_land && orders_.empty()) || situation.now >= deadline_)
    stage_ = Stage::kEnded;
}

void Replacement::Hold(const Surroundings& around) {
  holdings_.clear();
  if (stage_ == Stage::kEnded) return;
  const bool undoing = stage_ == Stage::kUndoing;
  for (const InstanceId& id : fresh_) {
    if (!HasArrived(id, around.situation)) continue;
    holdings_[id] = undoing && around.verdicts.contains(id) ? Held{Holding::kLeaving}
                                                            : Held{Holding::kParked, true};
  }
  if (undoing) return;
  for (const OldNode& old : remaining_) holdings_[old.machine] = {};
  if (offered_ || being_drained_)
    holdings_[remaining_.front().machine].in =
        proposal_.cause == Cause::kUnhealthy ? Holding::kBroken : Holding::kLeaving;
}

std::optional<Replacement::Change> Replacement::Step(const Surroundings& around) {
  const Situation& situation = around.situation;
  const auto advance = [&]() -> std::optional<Change> {
    if (stage_ == Stage::kUndoing) {
      SendBack(around);
      return std::nullopt;
    }
    if (!situation.nodes) {
      offered_ = false;
      if (situation.now < deadline_) return std::nullopt;
      return Undo({"the Nodes cannot be read"}, situation);
    }
    std::optional<Failure> failure = FollowOld(around);
    if (remaining_.empty()) {
      stage_ = Stage::kEnded;
      return Change{proposal_.AsEvent(MoveStage::kDone)};
    }
    if (!failure) failure = FollowNew(around);
    // A drain that has begun cannot be called off.
    if (failure && !being_drained_) return Undo(*std::move(failure), situation);
    if (situation.now >=
        deadline_ + (being_drained_ ? proposal_.policy->timeout : absl::ZeroDuration()))
      return Undo(Overdue(), situation);

    if (stage_ == Stage::kMarking && IsMarked(situation)) {
      for (const Purchase& one : proposal_.purchases) orders_.push_back({one.group, one.count});
      unanswered_ = orders_.size();
      stage_ = orders_.empty() ? Stage::kLaunching : Stage::kBuying;
    }
    if (stage_ == Stage::kLaunching && awaited_.empty() &&
        std::ranges::all_of(fresh_,
                            [&](const InstanceId& id) { return HasArrived(id, situation); }))
      stage_ = Stage::kDraining;
    return stage_ == Stage::kDraining ? Offer(around) : std::nullopt;
  };
  std::optional<Change> change = advance();
  Hold(around);
  return change;
}

}  // namespace provider
