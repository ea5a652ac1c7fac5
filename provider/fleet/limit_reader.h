// Reads the service limits and reservations that the pools use into the offer book, in the
// background. Each is read once, however many pools share it. Not thread-safe: one turn at a time.
#pragma once

#include "base/work_queue.h"
#include "ocisdk/client.h"
#include "provider/config/settings.h"
#include "provider/fleet/offering_book.h"
#include "provider/fleet/rota.h"

namespace provider {

class LimitReader final : public base::Job {
 public:
  // Without `check_limits` in the settings it reads only reservations. The references must outlive
  // it.
  LimitReader(const Settings& settings, const ocisdk::Client& client, OfferingBook& book,
              const base::Clock& clock);

  Due NextDue() const override { return {.routine = due_}; }
  // Reads all that is due, or as much as it can in half a minute.
  void RunTurn() override;

 private:
  void ReadDefinitions();
  void WarnOfUnknownLimits();
  absl::StatusOr<Balance> ReadLimit(const LimitAccount& account) const;
  ocisdk::CallOptions Options() const;

  const absl::Duration interval_;
  const ocisdk::Client& client_;
  OfferingBook& book_;
  const base::Clock& clock_;

  Rota<Account> accounts_;
  // Empty until they have been read.
  std::optional<LimitDefinitions> definitions_;
  absl::Time definitions_due_;
  absl::Time due_ = absl::InfinitePast();
};

}  // namespace provider
