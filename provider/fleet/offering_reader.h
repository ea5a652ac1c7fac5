// Reads into the offering book the service limits, reservations and capacity reports that bear on
// the pools. Each is read once, however many pools share it. Not thread-safe, but its reads run in
// the background.
#pragma once

#include "base/poller.h"
#include "ocisdk/client.h"
#include "provider/fleet/fleet.h"

namespace provider {

class OfferingReader {
 public:
  // It reads only what the settings have a use for. It and its references must outlive the fleet's
  // threads.
  OfferingReader(const Settings& settings, const ocisdk::Client& client, Cloud& cloud, Fleet& fleet,
                 const base::Clock& clock);

  // Follows the pools as they are now, and brings the warnings up to date. True if all that there
  // is to read has been tried.
  bool Update();

 private:
  bool UpdateDefinitions(const GroupViews& pools);
  bool UpdateBalances(const GroupViews& pools);
  bool UpdateReports(const GroupViews& pools);

  absl::StatusOr<LimitDefinitions> ReadDefinitions() const;
  absl::StatusOr<Balance> ReadLimit(const LimitAccount& account) const;
  absl::StatusOr<ocisdk::Reservation> ReadReservation(const ocisdk::ReservationId& id) const;
  absl::StatusOr<bool> ReadReport(const ReportSubject& subject) const;
  void Record(const Account& account, const absl::StatusOr<Balance>& balance,
              absl::Time asked) const;
  ocisdk::CallOptions Options() const { return {clock_.Now() + absl::Seconds(10)}; }

  const Settings settings_;
  const ocisdk::Client& client_;
  Cloud& cloud_;
  Fleet& fleet_;
  const base::Clock& clock_;
  // Used only by their read.
  absl::Time definitions_expire_;
  base::Poller<std::monostate, LimitDefinitions> definitions_;
  base::Poller<LimitAccount, Balance> limits_;
  base::Poller<ocisdk::ReservationId, ocisdk::Reservation> reservations_;
  base::Poller<ReportSubject, bool> reports_;
};

}  // namespace provider
