#include "provider/groups/pool_watcher.h"

#include <glog/logging.h>

#include <algorithm>

#include "ocisdk/http/error.h"

namespace provider {

PoolWatcher::PoolWatcher(PoolKind kind, ocisdk::CompartmentId compartment, absl::Duration interval,
                         std::function<PoolMap()> pools, const ManagedPool::Context& context)
    : kind_(kind),
      compartment_(std::move(compartment)),
      interval_(interval),
      pools_(std::move(pools)),
      context_(context),
      due_(context.clock.Now() + interval),
      backoff_(interval, std::max(interval, absl::Minutes(1))) {}

Job::Due PoolWatcher::NextDue() const { return {.routine = std::max(due_, backoff_.until())}; }

void PoolWatcher::RunTurn() {
  const absl::Time start = context_.clock.Now();
  due_ = start + interval_;
  const auto listing = context_.cloud.List(kind_, compartment_, {}, {start + absl::Seconds(30)});
  if (listing.ok()) {
    backoff_.Reset();
  } else {
    LOG_IF(WARNING, !backoff_.failing() && !absl::IsCancelled(listing.status()))
        << "other people's changes will be noticed late: " << listing.status().message();
    backoff_.Failed(context_.clock.Now());
    // Without the permission to list, each pool is read instead. In an outage that would not help.
    if (ocisdk::IsBusy(listing.status()) || ocisdk::IsIndeterminate(listing.status())) return;
  }
  std::map<PoolId, const PoolSummary*> listed;
  if (listing.ok()) {
    for (const PoolSummary& summary : *listing) listed[summary.id] = &summary;
  }
  for (const auto& [id, pool] : pools_()) {
    if (KindOf(id) == kind_ && pool->compartment() == compartment_) {
      pool->CompareWithListing(listed[id]);
    }
  }
}

}  // namespace provider
