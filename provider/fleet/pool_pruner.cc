#include "provider/fleet/pool_pruner.h"

#include <glog/logging.h>

#include "provider/oci/prune.h"

namespace provider {

void PoolPruner::Step(bool leads) {
  const LadderFacts ladders = fleet_.Ladders();
  const Settings& settings = ladders.inputs.config->settings;
  const absl::Time now = clock_.Now();
  std::map<PoolId, absl::Time> before = std::exchange(empty_since_, {});
  for (const PoolSummary& pool : ladders.empty_pools)
    empty_since_[pool.id] = before.try_emplace(pool.id, now).first->second;
  if (!leads) return;
  for (const PoolSummary& pool : ladders.empty_pools) {
    const auto family = std::ranges::find(settings.families, FamilyOf(pool), &FamilySpec::name);
    if (family == settings.families.end() || !family->requirements ||
        now - empty_since_.at(pool.id) < family->prune_after || !IsPrunable(pool, settings))
      continue;
    const GroupId member(TagOf(pool, kMemberTag));
    // The listing lags behind a growth.
    const auto holds_it = [&](const auto& group) {
      return !group->gone && group->family == family->name &&
             (group->limits.paused ||
              (group->id == member && group->target > 0 && group->pool == pool.id));
    };
    if (std::ranges::any_of(fleet_.snapshot().Groups(), holds_it)) continue;
    empty_since_[pool.id] = now;
    const absl::Status deleted = DeleteIfEmpty(pool.id, true, client_, {now + absl::Minutes(1)});
    LOG_IF(INFO, deleted.ok()) << member << ": deleted its node pool " << pool.id
                               << ", which was empty";
    LOG_IF(WARNING, !deleted.ok() && !absl::IsNotFound(deleted) && !absl::IsCancelled(deleted))
        << member << ": its empty node pool " << pool.id << " stays for now: " << deleted.message();
    return;
  }
}

}  // namespace provider
