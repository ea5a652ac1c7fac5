#include "provider/groups/snapshot.h"

#include <mutex>

namespace provider {

void Snapshot::Reindex(Entry& entry, std::vector<MachineKeys> machines) {
  const auto for_each_key = [&](auto visit) {
    for (const MachineKeys& machine : entry.machines) {
      visit(by_id_, machine.instance.str(), &machine);
      if (!machine.provider_id.empty()) visit(by_id_, machine.provider_id, &machine);
      if (!machine.name.empty()) visit(by_name_, machine.name, &machine);
    }
  };
  for_each_key([](Index& index, const std::string& key, const MachineKeys* machine) {
    std::erase(index[key], machine);
    if (index[key].empty()) index.erase(key);
  });
  entry.machines = std::move(machines);
  for_each_key([](Index& index, const std::string& key, const MachineKeys* machine) {
    index[key].push_back(machine);
  });
}

void Snapshot::Publish(std::shared_ptr<const GroupView> view, std::vector<MachineKeys> machines) {
  const std::unique_lock lock(mutex_);
  Entry& entry = entries_[view->id];
  entry.view = std::move(view);
  if (entry.machines != machines) Reindex(entry, std::move(machines));
}

void Snapshot::Remove(const PoolId& id) {
  const std::unique_lock lock(mutex_);
  Reindex(entries_[id], {});
  entries_.erase(id);
}

std::shared_ptr<const GroupView> Snapshot::Group(const PoolId& id) const {
  const std::shared_lock lock(mutex_);
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : found->second.view;
}

std::vector<std::shared_ptr<const GroupView>> Snapshot::Groups() const {
  const std::shared_lock lock(mutex_);
  std::vector<std::shared_ptr<const GroupView>> views;
  views.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) views.push_back(entry.view);
  return views;
}

std::vector<MachineKeys> Snapshot::Lookup(const Index& index, absl::string_view key) const {
  std::vector<MachineKeys> machines;
  if (const auto found = index.find(key); found != index.end()) {
    for (const MachineKeys* machine : found->second) machines.push_back(*machine);
  }
  return machines;
}

std::vector<MachineKeys> Snapshot::MachinesWithId(absl::string_view id) const {
  const std::shared_lock lock(mutex_);
  return Lookup(by_id_, id);
}

std::vector<MachineKeys> Snapshot::MachinesWithoutNode() const {
  const std::shared_lock lock(mutex_);
  std::vector<MachineKeys> machines;
  for (const auto& [id, entry] : entries_) {
    for (const MachineKeys& machine : entry.machines) {
      if (!machine.has_node && !machine.leaving) machines.push_back(machine);
    }
  }
  return machines;
}

std::vector<MachineKeys> Snapshot::MachinesNamed(absl::string_view lower_case_name) const {
  const std::shared_lock lock(mutex_);
  return Lookup(by_name_, lower_case_name);
}

}  // namespace provider
