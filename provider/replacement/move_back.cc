#include "provider/replacement/move_back.h"

#include <algorithm>
#include <tuple>

namespace provider {
namespace {

using Stage = event::Move::Stage;

bool IsAmong(const MoveBackSpec& spec, const GroupView& group) {
  if (!spec.family.empty()) return group.family == spec.family;
  return std::ranges::count(spec.pools, group.id.str()) +
             std::ranges::count(spec.pools, group.name) >
         0;
}

int CountRunning(const GroupView& group) {
  return static_cast<int>(std::ranges::count_if(*group.machines, [](const MachineView& machine) {
    return machine.state == MachineState::kRunning && !machine.leaving;
  }));
}

// Nothing is under way in it, and it may be changed by one node.
bool IsAtRest(const GroupView& group) {
  const auto going = [](const MachineView& machine) {
    return machine.leaving && machine.state != MachineState::kTerminated;
  };
  return !group.limits.paused && group.profile->launch_spec &&
         !group.profile->options.zero_or_max.value_or(false) &&
         CountRunning(group) == group.target && std::ranges::none_of(*group.machines, going);
}

// We see no pods, so the new node must have at least what the old one has.
bool CanStandIn(const ocisdk::MachineShape& cheap, const ocisdk::MachineShape& dear) {
  return cheap.architecture == dear.architecture && cheap.vcpus >= dear.vcpus &&
         cheap.memory_gb >= dear.memory_gb && cheap.gpus >= dear.gpus &&
         (dear.gpus == 0 || cheap.gpu_description == dear.gpu_description);
}

bool SharesDomain(const LaunchSpec& one, const LaunchSpec& other) {
  constexpr auto kDomain = &ocisdk::Placement::availability_domain;
  return std::ranges::find_first_of(one.placements, other.placements, {}, kDomain, kDomain) !=
         one.placements.end();
}

const GroupView* Find(const FleetSnapshot& fleet, const GroupId& id) {
  const auto found = std::ranges::find(fleet.groups, id, &GroupView::id);
  return found == fleet.groups.end() ? nullptr : found->get();
}

}  // namespace

MoveBack::News MoveBack::NewsOf(const Move& move, Stage stage) {
  return {move.from->id, move.from->name, {{}, stage, move.to->name, move.hourly_saving}};
}

std::optional<MoveBack::Move> MoveBack::Propose(const MoveBackSpec& spec,
                                                const std::shared_ptr<const GroupView>& from,
                                                const FleetSnapshot& fleet,
                                                const Offerings& offerings, absl::Time now) const {
  const Offering* dear = FindOffering(offerings, from->id);
  const Setbacks setbacks = setbacks_.contains(from->id) ? setbacks_.at(from->id) : Setbacks();
  if (from->target <= from->limits.min || !IsAmong(spec, *from) || !IsAtRest(*from) ||
      dear == nullptr || !dear->price || now < setbacks.pause_ends)
    return std::nullopt;
  const absl::Time calm_since = now - spec.wait_after_shortage;
  const LaunchSpec& launch_spec = *from->profile->launch_spec;
  // A reservation is paid for whether or not it is used.
  const auto reserved = [](const ocisdk::Placement& placement) {
    return !placement.reservation.empty();
  };
  const auto is_new = [&](const MachineView& machine) {
    return !machine.leaving && machine.born > calm_since;
  };
  if (first_step_ > calm_since || std::ranges::any_of(launch_spec.placements, reserved) ||
      std::ranges::any_of(*from->machines, is_new))
    return std::nullopt;

  std::vector<Move> moves;
  for (const auto& to : fleet.groups) {
    const Offering* cheap = FindOffering(offerings, to->id);
    if (cheap == nullptr || !IsAmong(spec, *to) || !IsAtRest(*to) ||
        cheap->priority < dear->priority ||
        !CanStandIn(to->profile->launch_spec->shape, launch_spec.shape))
      continue;
    const bool can_launch = to->target < to->MaxSize(fleet.families) &&
                            cheap->availability.last_short <= calm_since &&
                            (!cheap->room.headroom || cheap->room.headroom->machines > 0);
    const double saving =
        *dear->price - (cheap->room.prepaid > 0 ? 0 : cheap->price.value_or(*dear->price));
    if (can_launch && saving > 0 && saving >= *dear->price * spec.least_saving - 1e-9)
      moves.push_back({&spec, from, to, saving, now});
  }
  if (moves.empty()) return std::nullopt;
  // Volumes keep pods in their domain. After a setback another group gets its turn.
  std::ranges::sort(moves, std::greater(), [&](const Move& move) {
    return std::tuple(SharesDomain(launch_spec, *move.to->profile->launch_spec), move.hourly_saving,
                      move.to->id);
  });
  return moves[static_cast<size_t>(setbacks.count) % moves.size()];
}

MoveBack::News MoveBack::Undo(const Move& move, std::string why, absl::Time now) {
  Setbacks& setbacks = setbacks_[move.from->id];
  News news = NewsOf(move, Stage::kUndone);
  news.event.why = std::move(why);
  news.event.pause =
      std::min(kLongestPause, move.spec->timeout * (1 << std::min(++setbacks.count, 20)));
  setbacks.pause_ends = now + news.event.pause;
  // The extra node is about to go, and must not be moved in its turn.
  absl::Time& other = setbacks_[move.to->id].pause_ends;
  other = std::max(other, now + move.spec->timeout);
  return news;
}

std::optional<MoveBack::News> MoveBack::Follow(Move& move, const FleetSnapshot& fleet,
                                               absl::Time now) {
  const GroupView* from = Find(fleet, move.from->id);
  const GroupView* to = Find(fleet, move.to->id);
  // A retired pool leaves with its last machine.
  if (move.arrived && (from == nullptr || from->target < move.from->target)) {
    setbacks_.erase(move.from->id);
    return NewsOf(move, Stage::kDone);
  }
  if (from == nullptr || to == nullptr || from->limits.paused || to->limits.paused)
    return Undo(move, "a pool was paused, or has left", now);
  if (from->target != move.from->target)
    return Undo(move, "the dearer pool was resized meanwhile", now);
  const bool failing =
      std::ranges::any_of(to->slots, [](const Slot& slot) { return slot.error.has_value(); });
  if (failing || (to->shortage && to->shortage->time >= move.began) ||
      (move.bought && to->target <= move.to->target))
    return Undo(move, "the cheaper node did not come, or did not stay", now);
  move.bought = to->target > move.to->target;
  move.arrived = CountRunning(*to) > move.to->target;
  if (now - move.began < move.spec->timeout) return std::nullopt;
  return Undo(
      move,
      move.arrived  ? "no node was drained in time; its pods may not fit, or may not be evicted"
      : move.bought ? "the cheaper node did not start in time"
                    : "the autoscaler bought no node; does it have --enforce-node-group-min-size?",
      now);
}

std::optional<MoveBack::News> MoveBack::Step(const FleetSnapshot& fleet, const Offerings& offerings,
                                             absl::Time now) {
  first_step_ = std::min(first_step_, now);
  if (move_) {
    std::optional<News> end = Follow(*move_, fleet, now);
    if (end) move_.reset();
    return end;
  }
  for (const MoveBackSpec& spec : *specs_) {
    for (const auto& from : fleet.groups) {
      std::optional<Move> move = Propose(spec, from, fleet, offerings, now);
      if (move && (!move_ || move->hourly_saving > move_->hourly_saving)) move_ = std::move(move);
    }
  }
  return move_ ? std::optional(NewsOf(*move_, Stage::kBegun)) : std::nullopt;
}

}  // namespace provider
