// Keeps what has been read of limits, reservations and capacity reports, and makes each pool's
// offering from that. It does no I/O. Thread-safe.
#pragma once

#include "base/clock.h"
#include "base/mutex.h"
#include "provider/offerings/limit_trials.h"
#include "provider/offerings/menu.h"
#include "provider/offerings/offering.h"

namespace provider {

class OfferingBook {
 public:
  // `clock` must outlive it. A limit without room is first put to the test after `trial_after`.
  explicit OfferingBook(const base::Clock& clock, absl::Duration trial_after = absl::Minutes(10))
      : clock_(clock), trials_(trial_after) {}

  // Each `pools` is the whole fleet, since pools share their limits.
  Offerings OfferingsOf(const GroupViews& pools);
  Menu MenuBeside(GroupViews pools);
  std::set<Account> AccountsOf(const GroupViews& pools) const;

  std::vector<std::string> DisprovedLimits() const;

  // All but the unread pools.
  void SetLimits(UserLimits limits);
  void SetUnread(std::map<std::string, std::string> pools);
  void SetMenu(Menu menu);
  void SetDefinitions(LimitDefinitions definitions);
  void SetDefaultReservations(DefaultReservations defaults);
  void Record(const Account& account, const Balance& balance, absl::Time asked,
              const GroupViews& pools);
  void Forget(const Account& account);
  void RecordReport(const ReportSubject& subject, bool has_room);

 private:
  Offerings Offer(const GroupViews& pools, LimitTrials& trials)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<PoolDemand> Demands(const GroupViews& pools) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const base::Clock& clock_;
  mutable base::Mutex mutex_;
  LimitDefinitions definitions_ ABSL_GUARDED_BY(mutex_);
  DefaultReservations defaults_ ABSL_GUARDED_BY(mutex_);
  Ledger ledger_ ABSL_GUARDED_BY(mutex_);
  LimitTrials trials_ ABSL_GUARDED_BY(mutex_);
  Supply supply_ ABSL_GUARDED_BY(mutex_);
  UserLimits limits_ ABSL_GUARDED_BY(mutex_);
  Menu menu_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
