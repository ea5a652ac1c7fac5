#include "provider/groups/snapshot.h"

#include <algorithm>
#include <mutex>

namespace provider {

void Snapshot::Reindex(Entry& entry, std::vector<MachineKeys> machines) {
  const auto for_each_key = [&](const MachineKeys& machine, auto visit) {
    visit(by_id_, machine.instance.str(), &machine);
    if (!machine.provider_id.empty()) visit(by_id_, machine.provider_id, &machine);
    if (!machine.name.empty()) visit(by_name_, machine.name, &machine);
  };
  const auto remove = [](Index& index, absl::string_view key, const MachineKeys* machine) {
    auto [at, end] = index.equal_range(key);
    index.erase(std::find(at, end, Index::value_type(key, machine)));
  };
  const auto add = [](Index& index, absl::string_view key, const MachineKeys* machine) {
    index.emplace(key, machine);
  };

  if (entry.machines.size() != machines.size()) {
    for (const MachineKeys& machine : entry.machines) for_each_key(machine, remove);
    entry.machines = std::move(machines);
    entry.machines.shrink_to_fit();
    for (const MachineKeys& machine : entry.machines) for_each_key(machine, add);
    return;
  }
  // In an autoscaler's first loop, each Node changes one machine.
  for (size_t i = 0; i < machines.size(); ++i) {
    if (entry.machines[i] == machines[i]) continue;
    for_each_key(entry.machines[i], remove);
    entry.machines[i] = std::move(machines[i]);
    for_each_key(entry.machines[i], add);
  }
}

void Snapshot::Publish(std::shared_ptr<const GroupView> view, std::vector<MachineKeys> machines) {
  const std::unique_lock lock(mutex_);
  Entry& entry = entries_[view->id];
  entry.view = std::move(view);
  Reindex(entry, std::move(machines));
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
  for (auto [at, end] = index.equal_range(key); at != end; ++at) machines.push_back(*at->second);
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
