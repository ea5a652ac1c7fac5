// Keeps what has been read of limits, reservations and capacity reports, and makes each pool's
// offer from that and the snapshot. It does no I/O. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "provider/fleet/snapshot.h"
#include "provider/offerings/offering.h"

namespace provider {

class OfferingBook {
 public:
  // Without `lower_maximums`, the offers only inform the expander. The references must outlive it.
  OfferingBook(const Snapshot& snapshot, bool lower_maximums, const base::Clock& clock)
      : snapshot_(snapshot), lower_maximums_(lower_maximums), clock_(clock) {}

  // The offers as they are now.
  std::shared_ptr<const Offerings> Refresh();
  // What the autoscaler is to be told, as of the last refresh.
  int MaxSizeOf(const GroupView& group) const;
  // Calls `grow` with an objection if `delta` machines do not fit. If they do, their room is held
  // meanwhile, so that pools which grow at once cannot both have it.
  absl::Status Spend(const GroupId& group, int delta,
                     const std::function<absl::Status(const absl::Status& objection)>& grow);

  // The rest is for the readers.
  std::vector<std::shared_ptr<const GroupView>> Pools() const { return snapshot_.Groups(); }
  std::set<Account> Accounts() const;
  void SetDefinitions(LimitDefinitions definitions);
  void Record(const Account& account, const Balance& balance, absl::Time asked);
  void Forget(const Account& account);
  void RecordReport(const ReportSubject& subject, bool has_room);
  // One for each topic, which is logged when it appears. An empty text ends it.
  void Warn(const std::string& topic, const std::string& text);
  std::vector<std::string> Warnings() const;

 private:
  using Views = std::vector<std::shared_ptr<const GroupView>>;

  std::vector<PoolDemand> Demands(const Views& pools) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Recompute() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Objection(const GroupView& pool, int delta) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Snapshot& snapshot_;
  const bool lower_maximums_;
  const base::Clock& clock_;

  // Taken before the snapshot's.
  mutable base::Mutex mutex_;
  LimitDefinitions definitions_ ABSL_GUARDED_BY(mutex_);
  Ledger ledger_ ABSL_GUARDED_BY(mutex_);
  Supply supply_ ABSL_GUARDED_BY(mutex_);
  // The target that each growth in progress will give its pool.
  std::multimap<GroupId, int> held_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Offerings> offerings_ ABSL_GUARDED_BY(mutex_) =
      std::make_shared<Offerings>();
  std::map<std::string, std::string> warnings_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
