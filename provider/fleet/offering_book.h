// Keeps what has been read of limits, reservations and capacity reports, and makes each pool's
// offering from that. It does no I/O. Thread-safe.
#pragma once

#include "base/clock.h"
#include "base/mutex.h"
#include "provider/offerings/offering.h"

namespace provider {

class OfferingBook {
 public:
  // `clock` must outlive it.
  explicit OfferingBook(const base::Clock& clock) : clock_(clock) {}

  // Each `pools` is the whole fleet, since pools share their limits.
  Offerings OfferingsOf(const GroupViews& pools);
  std::set<Account> AccountsOf(const GroupViews& pools) const;

  void SetDefinitions(LimitDefinitions definitions);
  void Record(const Account& account, const Balance& balance, absl::Time asked,
              const GroupViews& pools);
  void Forget(const Account& account);
  void RecordReport(const ReportSubject& subject, bool has_room);

 private:
  std::vector<PoolDemand> Demands(const GroupViews& pools) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const base::Clock& clock_;
  mutable base::Mutex mutex_;
  LimitDefinitions definitions_ ABSL_GUARDED_BY(mutex_);
  Ledger ledger_ ABSL_GUARDED_BY(mutex_);
  Supply supply_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
