#include "provider/groups/deliveries.h"

#include <algorithm>
#include <set>

namespace provider {
namespace {

bool OfUnknownAge(const Slot& place) { return place.opened == absl::InfinitePast(); }

bool IsKnownToBeNew(const TrackedMachine& tracked) {
  return tracked.machine.state == MachineState::kBooting || tracked.BornSinceStart();
}

bool MayHaveFilled(const TrackedMachine& tracked, const Slot& place) {
  if (!tracked.machine.created) return true;
  return OfUnknownAge(place) ? IsKnownToBeNew(tracked)
                             : *tracked.machine.created >= *place.opened - Timing::kClockError;
}

}  // namespace

DeliveryId Deliveries::Adopt(const MachineSet& machines) {
  const DeliveryId delivery = Begin();
  for (const auto& [id, tracked] : machines.all()) {
    if (tracked.machine.state == MachineState::kBooting) machines_.emplace(id, delivery);
  }
  return delivery;
}

void Deliveries::Clear() {
  machines_.clear();
  short_.clear();
}

std::vector<DeliveryId> Deliveries::OnRead(Places before, const Places& after,
                                           const MachineSet::Changes& changes,
                                           const MachineSet& machines) {
  std::set<std::string> open;
  for (const Slot& place : after) open.insert(place.id);
  // The machines that came first are taken for those that no delivery asked for.
  auto others = std::ranges::count_if(before, [&](const Slot& place) {
    return place.opened && !place.delivery && !open.contains(place.id);
  });
  old_may_arrive_ |= std::ranges::any_of(before, OfUnknownAge);
  Places filled = std::move(before);
  std::erase_if(filled, [&](const Slot& place) {
    return !place.opened || !place.delivery || open.contains(place.id);
  });
  std::vector<const TrackedMachine*> arrivals;
  arrivals.reserve(changes.arrivals.size());
  for (const InstanceId& id : changes.arrivals) {
    const TrackedMachine* tracked = machines.Find(id);
    if (tracked == nullptr) continue;
    if (!old_may_arrive_ || IsKnownToBeNew(*tracked)) {
      arrivals.push_back(tracked);
    } else if (others > 0) {
      --others;
    } else if (const auto own = std::ranges::find_if(filled, OfUnknownAge); own != filled.end()) {
      filled.erase(own);
    }
  }
  old_may_arrive_ &=
      std::ranges::any_of(after, [](const Slot& place) { return place.opened.has_value(); });
  for (const InstanceId& id : changes.departures) {
    if (const auto died = machines_.extract(id))
      filled.push_back({.opened = absl::InfinitePast(), .delivery = died.mapped()});
  }
  std::ranges::stable_sort(arrivals, {},
                           [](const TrackedMachine* one) { return one->machine.created; });
  for (auto machine = arrivals.begin() + std::min(others, std::ssize(arrivals));
       machine != arrivals.end(); ++machine) {
    const auto place = std::ranges::find_if(
        filled, [&](const Slot& one) { return MayHaveFilled(**machine, one); });
    if (place == filled.end()) continue;
    machines_[(*machine)->machine.id] = *place->delivery;
    filled.erase(place);
  }
  std::vector<DeliveryId> reopened;
  for (const Slot& place : filled) {
    if (place.id.empty()) reopened.push_back(*place.delivery);
  }
  return reopened;
}

std::vector<event::ShortDelivery> Deliveries::Step(const Places& places, const MachineSet& machines,
                                                   const NodeLookup& nodes, absl::Time now) {
  std::erase_if(machines_, [&](const auto& entry) {
    const TrackedMachine* tracked = machines.Find(entry.first);
    return tracked == nullptr || !tracked->Staying(now) || nodes(*tracked, now).has_node;
  });
  std::set<DeliveryId> under_way;
  std::map<DeliveryId, LaunchError> failed;
  for (const Slot& place : places) {
    if (!place.delivery) continue;
    under_way.insert(*place.delivery);
    if (place.error) failed.emplace(*place.delivery, *place.error);
  }
  for (const auto& [id, delivery] : machines_) {
    const TrackedMachine& tracked = *machines.Find(id);
    if (tracked.machine.state == MachineState::kBooting || short_.contains(delivery))
      under_way.insert(delivery);
    if (const base::Boxed<LaunchError> error = tracked.BootError())
      failed.emplace(delivery, *error);
  }
  std::erase_if(machines_, [&](const auto& entry) { return !under_way.contains(entry.second); });
  std::erase_if(short_, [&](const auto& entry) { return !under_way.contains(entry.first); });

  std::vector<event::ShortDelivery> news;
  for (auto& [delivery, error] : failed) {
    if (short_.contains(delivery)) continue;
    news.push_back({{}, error});
    error.message = "given back, since its growth fell short: " + error.message;
    short_.emplace(delivery, std::move(error));
  }
  return news;
}

std::optional<LaunchError> Deliveries::ErrorOf(const InstanceId& machine) const {
  const auto found = machines_.find(machine);
  return found == machines_.end() ? std::nullopt : ErrorOf(Slot{.delivery = found->second});
}

std::optional<LaunchError> Deliveries::ErrorOf(const Slot& slot) const {
  const auto found = slot.delivery ? short_.find(*slot.delivery) : short_.end();
  return found == short_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace provider
