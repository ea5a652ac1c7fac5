// The pools that OCI's listings show, corrected by what is known better. A listing lags and may
// leave a pool out, and a pool that is forgotten takes its machines out of every group and limit.
// Value type.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "provider/config/discovery.h"

namespace provider {

class ListedPools {
 public:
  // How each watched scope's last listing went. Empty before the first.
  using Outcomes = std::map<ListScope, std::optional<absl::Status>>;
  struct Expected {
    PoolSummary pool;
    absl::Time since;
  };

  void Watch(const ListScope& scope) { outcomes_.try_emplace(scope); }
  void ForgetAllBut(const std::set<ListScope>& scopes);

  // A pool of `ours` that the listing leaves out is carried over, until reads of that pool say
  // whether it is still there. So is a pool that has been expected since before `complete_until`.
  void OnListing(const ListScope& scope, std::vector<PoolSummary> listing,
                 const std::set<PoolId>& ours, absl::Time complete_until);
  // The last listing stands.
  void OnFailure(const ListScope& scope, const absl::Status& why) { outcomes_[scope] = why; }

  // For a node pool that is known to exist, and that listings may not show yet.
  void Expect(const PoolSummary& pool, absl::Time now) { expected_[pool.id] = {pool, now}; }
  // Or a listing from before it failed would give its member the same pool again.
  void OnBroken(const PoolId& pool);
  // A read has shown a pool that IsMissing. It is carried over, to be confirmed.
  void CarryOver(const ListScope& scope, const PoolId& pool) { carried_.insert({pool, {scope}}); }
  // What reads say of a pool that is carried over. Both are true if they change a listing.
  bool OnRead(const ListScope& scope, const PoolSummary& pool);
  // Reads lag too, so the pool goes only once they have been refused for that long.
  bool OnRefusal(const PoolId& pool, absl::Time now, absl::Duration read_lag);

  // Only a listing that worked is evidence, here and in IsMissing.
  std::optional<PoolSummary> Find(const PoolId& pool) const;
  // Its scope leaves it out, and no other listing shows it.
  bool IsMissing(const ListScope& scope, const PoolId& pool) const;

  const Listings& listings() const { return listings_; }
  const Outcomes& outcomes() const { return outcomes_; }
  const std::map<PoolId, Expected>& expected() const { return expected_; }

 private:
  struct Carried {
    ListScope scope;
    absl::Time refused_since = absl::InfiniteFuture();
  };

  bool IsCurrent(const ListScope& scope) const;
  // Of a pool that is carried over.
  void Drop(const PoolId& pool);

  Listings listings_;
  Outcomes outcomes_;
  std::map<PoolId, Expected> expected_;
  std::map<PoolId, Carried> carried_;
};

}  // namespace provider
