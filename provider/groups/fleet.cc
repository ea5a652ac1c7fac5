#include "provider/groups/fleet.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace provider {

Fleet::Fleet(std::shared_ptr<const Policy> policy, Cloud& cloud, const ocisdk::Clock& clock)
    : policy_(std::move(policy)),
      context_{cloud, clock, snapshot_, reconciler_, [this] { OnPoll(); }},
      reconciler_(clock) {
  for (const PoolSpec& spec : policy_->settings.pools) {
    const auto pool =
        std::make_shared<ManagedPool>(spec.id, Limits{spec.min, spec.max}, policy_, context_);
    pools_.emplace(spec.id, pool);
    reconciler_.Add(pool);
  }
  reconciler_.Start();
}

void Fleet::OnPoll() {
  const PoolMap pools = Pools();
  std::set<ManagedPool::Load> loads;
  std::set<std::pair<PoolKind, ocisdk::CompartmentId>> places;
  for (const auto& [id, pool] : pools) {
    loads.insert(pool->load());
    places.emplace(*KindOf(id), pool->compartment());
  }

  const std::lock_guard lock(mutex_);
  for (const auto& [kind, compartment] : places) {
    if (compartment.empty() || !watched_.emplace(kind, compartment).second) continue;
    reconciler_.Add(std::make_shared<PoolWatcher>(
        kind, compartment, policy_->settings.list_interval, [this] { return Pools(); }, context_));
  }
  // If OCI has not answered for any pool, we know no more than at the start.
  using Load = ManagedPool::Load;
  if (!loads.contains(Load::kUntried) &&
      (loads.contains(Load::kLoaded) || !loads.contains(Load::kUnreachable))) {
    synced_ = true;
    sync_changed_.notify_all();
  }
}

absl::Status Fleet::AwaitFirstSync(absl::Time deadline) {
  if (synced_) return absl::OkStatus();
  std::unique_lock lock(mutex_);
  if (sync_changed_.wait_for(lock, ocisdk::BoundedWait(deadline - context_.clock.Now()),
                             [this] { return synced_.load(); })) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(
      "the pools have not been read from OCI yet; see the provider's log");
}

bool Fleet::AwaitOwedWrites(absl::Time deadline, ocisdk::Clock& clock) const {
  const auto owes = [](const auto& entry) { return entry.second->OwesWrites(); };
  while (std::ranges::any_of(Pools(), owes)) {
    if (clock.Now() >= deadline || !clock.SleepFor(absl::Milliseconds(50))) return false;
  }
  return true;
}

PoolMap Fleet::Pools() const {
  const std::lock_guard lock(mutex_);
  return pools_;
}

std::shared_ptr<ManagedPool> Fleet::Find(const PoolId& id) const {
  if (!snapshot_.Group(id)) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto found = pools_.find(id);
  return found == pools_.end() ? nullptr : found->second;
}

absl::Status Fleet::NoSuchGroup(const PoolId& id) const {
  return absl::NotFoundError(
      absl::StrCat("node group \"", ocisdk::Printable(id.str()), "\" ",
                   Pools().contains(id) ? "could not be read from OCI yet; see the provider's log"
                                        : "is not one of this provider's pools"));
}

std::vector<std::shared_ptr<const GroupView>> Fleet::Groups() const {
  auto groups = snapshot_.Groups();
  std::erase_if(groups, [](const auto& group) { return group->gone; });
  return groups;
}

absl::StatusOr<std::shared_ptr<const GroupView>> Fleet::Group(const PoolId& id) const {
  if (auto group = snapshot_.Group(id)) return group;
  return NoSuchGroup(id);
}

std::shared_ptr<const GroupView> Fleet::GroupForNode(const NodeRef& node) {
  const NodeMatch match = MatchNode(node, snapshot_);
  auto group = snapshot_.Group(match.pool);
  if (ReasonFor(node) == Victim::Reason::kScaleDown) {
    for (const PoolId& id : match.suspects) {
      if (const auto pool = Find(id)) pool->Suspect(node.provider_id, node.name);
    }
    if (group && !match.instance.empty()) {
      const auto pool = Find(match.pool);
      if (!pool || !pool->Present(match.instance, node.provider_id)) return nullptr;
      if (group->profile->node.ok()) pool->CheckInventory(node, *group->profile->node);
    }
  }
  return group && !group->gone ? group : nullptr;
}

absl::StatusOr<double> Fleet::HourlyPrice(const NodeRef& node) const {
  auto group = snapshot_.Group(MatchNode(node, snapshot_).pool);
  // A template's name is the prefix, the group's id, and whatever the autoscaler appends with
  // dashes.
  absl::string_view name = node.name.substr(0, 512);
  if (absl::ConsumePrefix(&name, kTemplateNamePrefix)) {
    for (size_t end = name.size(); !group && end != absl::string_view::npos;
         end = name.rfind('-')) {
      name = name.substr(0, end);
      group = snapshot_.Group(PoolId(name));
    }
  }
  if (!group) {
    return absl::NotFoundError(absl::StrCat("node \"", ocisdk::Printable(node.name),
                                            "\" is in no group, so it has no price"));
  }
  return ocisdk::WithContext(group->profile->hourly_price, group->id.str());
}

void Fleet::ForgetUnsentRemovals() {
  for (const auto& [id, pool] : Pools()) pool->ForgetUnsentRemovals();
}

absl::Status Fleet::Increase(const PoolId& id, int delta, absl::Time deadline) {
  const auto pool = Find(id);
  return pool ? pool->Increase(delta, deadline) : NoSuchGroup(id);
}

absl::Status Fleet::DecreaseTarget(const PoolId& id, int delta, absl::Time deadline) {
  const auto pool = Find(id);
  return pool ? pool->DecreaseTarget(delta, deadline) : NoSuchGroup(id);
}

absl::Status Fleet::Delete(const PoolId& id, const std::vector<NodeRef>& nodes,
                           absl::Time deadline) {
  const auto pool = Find(id);
  if (!pool) return NoSuchGroup(id);
  std::vector<Victim> victims;
  for (const NodeRef& node : nodes) {
    const NodeMatch match = MatchNode(node, snapshot_);
    const std::string which = absl::StrCat("node \"", ocisdk::Printable(node.name), "\" (",
                                           ocisdk::Printable(node.provider_id), ")");
    if (!match.pool.empty() && match.pool != id) {
      return absl::InvalidArgumentError(absl::StrCat(
          which, " is in ", ocisdk::Printable(match.pool.str()), ", not in ", id.str()));
    }
    Victim victim{std::string(node.provider_id), ReasonFor(node)};
    if (!match.instance.empty()) victim.what = match.instance;
    // A name must not delete a machine that another Node has claimed by its OCID.
    if (match.pool.empty() ||
        (!match.instance.empty() && victim.reason == Victim::Reason::kScaleDown &&
         !pool->Present(match.instance, node.provider_id))) {
      return absl::NotFoundError(absl::StrCat(which, " is no machine of ", id.str()));
    }
    victims.push_back(std::move(victim));
  }
  return pool->Delete(victims, deadline);
}

}  // namespace provider
