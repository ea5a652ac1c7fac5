// Asks OCI for capacity reports in the background, for the expander to rank pools by. Pools of one
// size in one domain share a report. Not thread-safe: one turn at a time.
#pragma once

#include "base/work_queue.h"
#include "provider/fleet/offering_book.h"
#include "provider/fleet/rota.h"
#include "provider/oci/backend.h"

namespace provider {

class ReportReader final : public base::Job {
 public:
  // The references must outlive it.
  ReportReader(const Settings& settings, Cloud& cloud, OfferingBook& book,
               const base::Clock& clock);

  Due NextDue() const override { return {.routine = due_}; }
  // Asks for all that are due, or as many as it can in half a minute.
  void RunTurn() override;

 private:
  const absl::Duration interval_;
  Cloud& cloud_;
  OfferingBook& book_;
  const base::Clock& clock_;

  Rota<ReportSubject> subjects_;
  absl::Time due_ = absl::InfinitePast();
};

}  // namespace provider
