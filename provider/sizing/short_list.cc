#include "provider/sizing/short_list.h"

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

constexpr size_t kProposalsListed = 3;

bool IsInUse(const GroupView& pool) {
  return !pool.gone &&
         (pool.target > 0 || std::ranges::any_of(*pool.machines, IsLive, &MachineView::state));
}

bool IsAlike(const MenuLine& one, const MenuLine& other) {
  return one.sample->family == other.sample->family &&
         one.placement().availability_domain == other.placement().availability_domain &&
         one.placement().preemptible == other.placement().preemptible &&
         one.LabelOf(kArchitectureLabel) == other.LabelOf(kArchitectureLabel);
}

// Null if there is none.
const MenuSize* SubstituteFor(const MenuSize& size, const MenuLine& line, const Menu& menu) {
  for (const MenuLine& other : menu) {
    if (!IsAlike(line, other)) continue;
    const auto found = std::ranges::find_if(*other.sizes, [&](const MenuSize& one) {
      return one.usage.cpu >= size.usage.cpu && one.usage.memory_gb >= size.usage.memory_gb &&
             other.Sells(one);
    });
    if (found != other.sizes->end()) return &*found;
  }
  return nullptr;
}

}  // namespace

std::set<GroupId> ShortList::Update(const std::vector<GroupId>& wanted, const GroupViews& pools,
                                    size_t room, absl::Time now) {
  std::set<GroupId> in_use;
  for (const auto& pool : pools) {
    if (pool->family.empty() || !IsInUse(*pool)) continue;
    in_use.insert(pool->id);
    // What it is owed must find its successor, should the base change.
    if (!pool->slots.empty()) wanted_[pool->id] = {now, wanted.size()};
  }
  for (size_t at = wanted.size(); at-- > 0;) wanted_[wanted[at]] = {now, at};
  std::erase_if(wanted_, [&](const auto& entry) { return now - entry.second.first >= kKeptFor; });

  std::set<GroupId> listed;
  std::multimap<std::pair<absl::Duration, size_t>, GroupId> idle;
  for (const auto& [id, last] : wanted_) {
    if (in_use.contains(id)) {
      listed.insert(id);
    } else {
      idle.emplace(std::pair(now - last.first, last.second), id);
    }
  }
  for (auto next = idle.begin(); next != idle.end() && room > 0; ++next, --room)
    listed.insert(next->second);
  return listed;
}

std::vector<GroupId> WantedForReplacements(const Replacements& replacements, absl::Time now) {
  std::vector<GroupId> wanted;
  const auto add = [&](const Proposal& proposal) {
    for (const Purchase& purchase : proposal.purchases) wanted.push_back(purchase.group);
  };
  for (const Replacement& one : replacements.under_way()) add(one.proposal());
  const size_t enough = wanted.size() + kProposalsListed;
  for (const Proposal& one : replacements.proposals()) {
    if (wanted.size() < enough && replacements.IsDue(one, now)) add(one);
  }
  return wanted;
}

std::vector<GroupId> Substitutes(const Menu& menu, const std::set<GroupId>& members) {
  std::vector<GroupId> wanted;
  for (const MenuLine& line : menu) {
    for (const MenuSize& size : *line.sizes) {
      if (size.usage.cpu <= line.most_cpus || !members.contains(size.id)) continue;
      if (const MenuSize* other = SubstituteFor(size, line, menu)) wanted.push_back(other->id);
    }
  }
  return wanted;
}

}  // namespace provider
