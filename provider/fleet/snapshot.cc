#include "provider/fleet/snapshot.h"

#include "absl/hash/hash.h"

namespace provider {
namespace {

uint32_t ShortHashOf(absl::string_view key) { return static_cast<uint32_t>(absl::HashOf(key)); }

}  // namespace

void Snapshot::Replace(Published& entry, Published view) {
  ++version_;
  const bool same_machines = entry && view && entry->machines == view->machines;
  if (entry && !same_machines) {
    const auto unlist = [&](Index& index, absl::string_view key) {
      for (auto [at, end] = index.equal_range({ShortHashOf(key)}); at != end;) {
        at = at->view == &entry ? index.erase(at) : std::next(at);
      }
    };
    for (const MachineView& machine : *entry->machines) {
      unlist(by_id_, machine.id.str());
      unlist(by_name_, machine.name);
    }
  }
  entry = std::move(view);
  if (!entry || same_machines) return;
  for (uint32_t at = 0; at < entry->machines->size(); ++at) {
    const MachineView& machine = (*entry->machines)[at];
    by_id_.insert({ShortHashOf(machine.id.str()), at, &entry});
    if (!machine.name.empty()) by_name_.insert({ShortHashOf(machine.name), at, &entry});
  }
}

void Snapshot::Publish(GroupView view) {
  // Most changes leave the machines alone, and then the index stays as it is.
  if (const Published last = Group(view.id); last && *last->machines == *view.machines)
    view.machines = last->machines;
  const auto published = std::make_shared<const GroupView>(std::move(view));
  const base::MutexLock lock(mutex_);
  Replace(views_[published->id], published);
}

void Snapshot::Remove(const GroupId& id) {
  const base::MutexLock lock(mutex_);
  Replace(views_[id], nullptr);
  views_.erase(id);
}

std::shared_ptr<const GroupView> Snapshot::Group(const GroupId& id) const {
  const base::MutexLock lock(mutex_);
  const auto found = views_.find(id);
  return found == views_.end() ? nullptr : found->second;
}

void Snapshot::SetFamilies(std::map<std::string, Family> families) {
  const base::MutexLock lock(mutex_);
  families_ = std::move(families);
  ++version_;
}

int Snapshot::CeilingOf(const GroupId& id, const std::string& family) const {
  const base::MutexLock lock(mutex_);
  const auto found = families_.find(family);
  if (found == families_.end()) return 0;
  int ceiling = found->second.max;
  for (const auto& [other, listed] : found->second.groups) {
    const auto view = views_.find(other);
    if (other != id)
      ceiling -= view != views_.end() && !view->second->gone ? view->second->size_in_oci : listed;
  }
  return ceiling;
}

FleetSnapshot Snapshot::Read() const {
  const base::MutexLock lock(mutex_);
  FleetSnapshot fleet;
  fleet.groups.reserve(views_.size());
  for (const auto& [id, view] : views_) fleet.groups.push_back(view);
  for (const auto& [name, family] : families_) {
    FamilySize& total = fleet.families[name] = {.max = family.max,
                                                .architecture = family.architecture,
                                                .has_base = family.has_base,
                                                .multi_arch = family.multi_arch};
    for (const auto& [id, listed] : family.groups) {
      const auto view = views_.find(id);
      const bool published = view != views_.end() && !view->second->gone;
      total.size += published ? view->second->target + view->second->owed_decrease : listed;
    }
  }
  return fleet;
}

std::vector<GroupMachine> Snapshot::Lookup(const Index& index, absl::string_view key) const {
  std::vector<GroupMachine> machines;
  for (auto [at, end] = index.equal_range({ShortHashOf(key)}); at != end; ++at) {
    const MachineView& machine = (*(*at->view)->machines)[at->machine];
    if ((&index == &by_id_ ? machine.id.str() : machine.name) == key)
      machines.push_back({*at->view, &machine});
  }
  return machines;
}

std::vector<GroupMachine> Snapshot::MachinesWithId(absl::string_view ocid) const {
  const base::MutexLock lock(mutex_);
  return Lookup(by_id_, ocid);
}

std::vector<GroupMachine> Snapshot::MachinesNamed(absl::string_view lower_case_name) const {
  const base::MutexLock lock(mutex_);
  return Lookup(by_name_, lower_case_name);
}

}  // namespace provider
