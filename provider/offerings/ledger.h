// How many more machines each pool can launch. It keeps OCI's last figure for each account, and
// takes off what our pools have asked for since. Time is passed in. Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "provider/offerings/demand.h"

namespace provider {

// What OCI said of an account.
struct Balance {
  double available = 0;
  std::optional<double> used;
  // The figure is a compartment's own.
  bool quota = false;
  // False for a default reservation, beyond which launches go to on-demand capacity.
  bool binds = true;
};

Balance BalanceOf(const ReservedAccount& account, const ocisdk::Reservation& reservation);

struct Headroom {
  int machines = 0;
  // "service-limit", "quota" or "reservation".
  std::string kind;
  // The name of the limit that binds, or the reservation's OCID.
  std::string limit;
  // Empty unless the limit is per domain.
  std::string domain;
  // There seems to be no room, and yet one launch may be tried. See limit_trials.h.
  bool on_trial = false;

  // Such as "the quota standard-e4-core-count in US-ASHBURN-AD-1".
  std::string Describe() const;
};

struct Room {
  // Empty if nothing is known to limit the pool.
  std::optional<Headroom> headroom;
  // Machines that its reservations still hold.
  int prepaid = 0;
};

class Ledger {
 public:
  // An older balance limits nothing.
  static constexpr absl::Duration kBelievedFor = absl::Minutes(2);
  // OCI does not say when it begins to count a machine. It is taken to have done so by this age.
  static constexpr absl::Duration kCountedWithin = absl::Minutes(2);

  // `asked` is when the request for the balance was sent. The demands' launches must go back by the
  // sum of those two.
  void Record(const Account& account, const Balance& balance, absl::Time asked,
              const std::vector<PoolDemand>& demands);
  bool empty() const { return entries_.empty(); }
  void Forget(const Account& account) { entries_.erase(account); }

  std::map<GroupId, Room> Rooms(const std::vector<PoolDemand>& demands, absl::Time now) const;

 private:
  struct Entry {
    Balance balance;
    absl::Time asked;
    // How much of our awaited and new machines the balance already includes.
    double counted = 0;
  };
  class Balances;

  std::map<Account, Entry> entries_;
};

}  // namespace provider
