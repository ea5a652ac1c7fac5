#include "provider/offerings/limit_trials.h"

#include <algorithm>

namespace provider {
namespace {

// OCI dates a launch to the second, by a clock of its own.
constexpr absl::Duration kBirthError = absl::Seconds(3);

}  // namespace

bool LimitTrials::Follow(Trial& trial, const GroupViews& pools, absl::Time now) {
  bool at_rest = true;
  for (const auto& pool : pools) {
    const auto offered = trial.offered.find(pool->id);
    const absl::Time since = trial.disproved.value_or(
        offered != trial.offered.end() ? offered->second : absl::InfiniteFuture());
    const std::optional<Shortage>& shortage = pool->shortage;
    if (shortage && shortage->time >= since &&
        (!trial.disproved || shortage->error.IsOverLimitOrQuota())) {
      trial.pause.Failed(now);
      trial.offered.clear();
      trial.disproved.reset();
      return false;
    }
    at_rest &= pool->slots.empty();
    for (const MachineView& machine : *pool->machines) {
      if (machine.born < since - kBirthError || machine.error) continue;
      at_rest = false;
      if (machine.state == MachineState::kRunning && !trial.disproved) trial.disproved = now;
    }
  }
  return at_rest;
}

void LimitTrials::Apply(const GroupViews& pools, std::map<GroupId, Room>& rooms, absl::Time now) {
  std::map<Key, GroupViews> bound;
  for (const auto& pool : pools) {
    const std::optional<Headroom>& room = rooms[pool->id].headroom;
    // A reservation's places are counted, not inferred.
    if (!room || room->kind == "reservation") continue;
    const Key key(room->Describe(),
                  room->kind == "quota" ? pool->compartment : ocisdk::CompartmentId());
    if (room->machines == 0 || (trials_.contains(key) && trials_.at(key).disproved))
      bound[key].push_back(pool);
  }
  std::erase_if(trials_, [&](const auto& entry) { return !bound.contains(entry.first); });
  for (const auto& [key, its_pools] : bound) {
    const auto [entry, is_new] =
        trials_.try_emplace(key, Trial{{first_pause_, 12 * first_pause_, 1}});
    Trial& trial = entry->second;
    if (is_new) trial.pause.Failed(now);
    const bool open = Follow(trial, its_pools, now) && now >= trial.pause.until();
    for (const auto& pool : its_pools) {
      std::optional<Headroom>& room = rooms[pool->id].headroom;
      if (trial.disproved) {
        room.reset();
      } else if (open) {
        room->on_trial = true;
        trial.offered.emplace(pool->id, now);
      }
    }
  }
}

std::vector<std::string> LimitTrials::Disproved() const {
  std::vector<std::string> limits;
  for (const auto& [key, trial] : trials_) {
    if (trial.disproved) limits.push_back(key.first);
  }
  return limits;
}

}  // namespace provider
