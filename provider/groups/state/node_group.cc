// The node group's arithmetic, and what the autoscaler sees of it.
#include "provider/groups/state/node_group.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace provider {

NodeGroup::NodeGroup(Options options, Limits limits)
    : options_(std::move(options)),
      limits_(limits),
      ledger_(options_.timing),
      roster_(options_.timing),
      slots_(options_.id, options_.run) {}

int NodeGroup::OwedGrowth() const {
  int total = 0;
  for (const Growth& growth : growths_) total += growth.count;
  return total;
}

bool NodeGroup::OwesRemoval(const InstanceId& id) const {
  return std::ranges::find(removals_, id, &Removal::instance) != removals_.end();
}

int NodeGroup::Target() const {
  const int owed_away = static_cast<int>(drops_.size() + removals_.size());
  return std::max(0, ledger_.size() + OwedGrowth() - owed_away) + static_cast<int>(lost_.size());
}

Limits NodeGroup::VisibleLimits() const {
  return limits_.paused || gone() ? Limits{Target(), Target(), true} : limits_;
}

const LaunchError* NodeGroup::Starvation() const {
  for (const Slot& slot : slots_.all()) {
    if (slot.error) return &*slot.error;
  }
  for (const Drop& drop : drops_) {
    if (drop.slot.error) return &*drop.slot.error;
  }
  return nullptr;
}

void NodeGroup::Settle(absl::Time now) {
  // A machine whose removal is owed is in both the size and the roster, so it cancels out.
  int machines = roster_.CountStaying(now);
  for (const Removal& removal : removals_) {
    const Member* member = roster_.Find(removal.instance);
    if (member == nullptr || !member->Staying(now)) ++machines;
  }
  const int unfilled = std::max(0, ledger_.size() + OwedGrowth() - machines);

  // A machine that arrives in a dropped slot stays, and the target takes it back in.
  int excess = static_cast<int>(drops_.size()) - unfilled;
  if (excess > 0) {
    events_.push_back(absl::StrCat(excess, " slots no longer need to be given up"));
    std::erase_if(drops_, [&](const Drop& drop) { return !drop.sent && excess-- > 0; });
    std::erase_if(drops_, [&](const Drop&) { return excess-- > 0; });
  }
  slots_.Fit(unfilled - static_cast<int>(drops_.size()), OwedGrowth(), observed_);

  if (ledger_.size() <= machines) {
    for (const std::string& id : std::exchange(open_failures_, {})) {
      spent_failures_[id] = now + options_.timing.write_lag();
    }
  }
  if (!WantsResize() && !write_) resize_backoff_.Reset();
  if (removals_.empty()) removal_backoff_.Reset();
}

std::vector<InstanceView> NodeGroup::Instances(absl::Time now) const {
  using State = InstanceView::State;
  std::vector<InstanceView> instances;
  instances.reserve(roster_.members().size() + slots_.all().size() + lost_.size());
  for (const auto& [id, member] : roster_.members()) {
    if (member.machine.state == MachineState::kTerminated) continue;
    const bool anonymous = member.provider_id && member.provider_id->empty();
    InstanceView& view = instances.emplace_back();
    view.id = anonymous ? id.str() : member.provider_id.value_or(id.str());
    if (IsLeaving(member, now)) {
      view.state = State::kDeleting;
    } else if (anonymous && member.HasNode(now)) {
      // No id can equal its Node's. The autoscaler spares a running instance that has an error.
      view.error = {"NoProviderID", "its Node has no provider id; it is exempt from clean-up"};
    } else if (member.machine.state == MachineState::kBooting) {
      view.state = State::kCreating;
      view.error = roster_.VisibleError(member, now);
    }
  }
  for (const Slot& slot : slots_.all())
    instances.push_back({slot.id, State::kCreating, slot.error});
  for (const LostSlot& lost : lost_) {
    instances.push_back({lost.slot.id, State::kCreating, lost.slot.error});
  }
  return instances;
}

Tally NodeGroup::Count(absl::Time now) const {
  Tally tally{.failed_slots = static_cast<int>(lost_.size()),
              .owed_growth = OwedGrowth(),
              .owed_drops = static_cast<int>(drops_.size()),
              .outside_resizes = outside_resizes_,
              .starvations = starvations_};
  for (const auto& [id, member] : roster_.members()) {
    if (member.machine.state == MachineState::kTerminated) continue;
    if (IsLeaving(member, now)) {
      ++tally.leaving;
    } else {
      ++(member.machine.state == MachineState::kBooting ? tally.booting : tally.running);
    }
  }
  for (const Slot& slot : slots_.all()) ++(slot.error ? tally.failed_slots : tally.waiting_slots);
  for (const Removal& removal : removals_) tally.owed_removals.push_back(removal.instance);
  return tally;
}

}  // namespace provider
