// What a group's events add up to, for the metrics and the status. Value type.
#pragma once

#include <optional>

#include "provider/model/event.h"

namespace provider {

struct LastFailure {
  Outcome outcome;
  // On the wall clock.
  absl::Time when;
  // No such call has worked since.
  bool lasting = true;
};

struct EventSummary {
  // False for a call to OCI that ended as the last of its kind did.
  bool Add(const Event& event, absl::Time wall_now);

  int outside_resizes = 0;
  // Times that launches began to fail.
  int starvations = 0;
  std::optional<LastFailure> read_failure;
  std::optional<LastFailure> write_failure;
  // OCI refused or never answered the last one. A policy can allow either and deny the other.
  bool resizes_fail = false;
  // The machine, if the last removal ended so.
  std::optional<InstanceId> failed_removal;
};

}  // namespace provider
