// The one retry loop. Thread-safe.
#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "ocisdk/base/clock.h"
#include "ocisdk/http/transport.h"

namespace ocisdk {

struct RetryPolicy {
  int attempts = 3;
  // Doubles after each attempt. Each pause is drawn from the upper half of its range.
  absl::Duration first_pause = absl::Milliseconds(400);
};

// Repeats `attempt` while it fails as busy or indeterminate and the deadline leaves room. The
// last error is returned.
absl::StatusOr<HttpResponse> Retry(const RetryPolicy& policy, Clock& clock, absl::Time deadline,
                                   const std::function<absl::StatusOr<HttpResponse>()>& attempt);

}  // namespace ocisdk
