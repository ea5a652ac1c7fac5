#include "provider/families/listed_pools.h"

#include <algorithm>

namespace provider {
namespace {

bool Shows(const std::vector<PoolSummary>& listing, const PoolId& pool) {
  return std::ranges::find(listing, pool, &PoolSummary::id) != listing.end();
}

}  // namespace

void ListedPools::ForgetAllBut(const std::set<ListScope>& scopes) {
  const auto unwatched = [&](const auto& entry) { return !scopes.contains(entry.first); };
  std::erase_if(outcomes_, unwatched);
  std::erase_if(listings_, unwatched);
  std::erase_if(carried_, [&](const auto& entry) { return !scopes.contains(entry.second.scope); });
}

void ListedPools::OnListing(const ListScope& scope, std::vector<PoolSummary> listing,
                            const std::set<PoolId>& ours, absl::Time complete_until) {
  outcomes_[scope] = absl::OkStatus();
  std::set<PoolId> listed;
  for (const PoolSummary& pool : listing) listed.insert(pool.id);
  std::erase_if(carried_, [&](const auto& entry) {
    return entry.second.scope == scope &&
           (listed.contains(entry.first) || !ours.contains(entry.first));
  });
  std::vector<PoolSummary>& last = listings_[scope];
  std::erase_if(expected_, [&](const auto& entry) {
    const auto& [pool, since] = entry.second;
    const bool overdue =
        scope == ListScope(PoolKind::kNodePool, pool.compartment) && since < complete_until;
    if (overdue && !Shows(last, pool.id)) last.push_back(pool);
    return overdue || listed.contains(pool.id);
  });
  for (const PoolSummary& pool : last) {
    if (listed.contains(pool.id) || !ours.contains(pool.id)) continue;
    listing.push_back(pool);
    carried_[pool.id].scope = scope;
  }
  last = std::move(listing);
}

void ListedPools::OnBroken(const PoolId& pool) {
  expected_.erase(pool);
  for (auto& [scope, listing] : listings_) {
    for (PoolSummary& listed : listing) listed.broken |= listed.id == pool;
  }
}

bool ListedPools::OnRead(const ListScope& scope, const PoolSummary& pool) {
  if (!carried_.contains(pool.id)) return false;
  const bool moved = carried_.at(pool.id).scope != scope;
  Drop(pool.id);
  if (!moved) listings_.at(scope).push_back(pool);
  return true;
}

bool ListedPools::OnRefusal(const PoolId& pool, absl::Time now, absl::Duration read_lag) {
  if (!carried_.contains(pool)) return false;
  absl::Time& since = carried_.at(pool).refused_since;
  since = std::min(since, now);
  if (now - since < read_lag) return false;
  Drop(pool);
  return true;
}

void ListedPools::Drop(const PoolId& pool) {
  std::erase_if(listings_.at(carried_.extract(pool).mapped().scope),
                [&](const PoolSummary& listed) { return listed.id == pool; });
}

std::optional<PoolSummary> ListedPools::Find(const PoolId& pool) const {
  for (const auto& [scope, listing] : listings_) {
    const auto found = std::ranges::find(listing, pool, &PoolSummary::id);
    if (found != listing.end() && IsCurrent(scope)) return *found;
  }
  return std::nullopt;
}

bool ListedPools::IsMissing(const ListScope& scope, const PoolId& pool) const {
  return !expected_.contains(pool) && IsCurrent(scope) &&
         std::ranges::none_of(listings_,
                              [&](const auto& entry) { return Shows(entry.second, pool); });
}

bool ListedPools::IsCurrent(const ListScope& scope) const {
  const auto outcome = outcomes_.find(scope);
  return outcome != outcomes_.end() && outcome->second == absl::OkStatus();
}

}  // namespace provider
