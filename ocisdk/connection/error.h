// OCI's error replies as absl::Status values, and the questions callers ask of them. Thread-safe.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "http/status.h"
#include "http/transport.h"
#include "ocisdk/values/reply.h"

namespace ocisdk {

// A reply that is no success, as a status. It tolerates a body that is not JSON, and says what
// may lie behind a 401.
absl::Status ErrorOf(const http::Response& response, absl::Time wall_now);

// Empty if the reply has no Date header.
std::optional<absl::Time> DateOf(const http::Response& response);

// A status whose message shows all four parts, and from which GetApiError recovers them.
absl::Status ToStatus(const ApiError& error);

// Empty if the failure was not a reply from OCI.
std::optional<ApiError> GetApiError(const absl::Status& status);

// OCI did not act, and may if asked later: 429, or a 409 that means "not now".
bool IsBusy(const absl::Status& status);

// That, or nobody knows whether OCI acted: asking again later may well work.
inline bool IsTransient(const absl::Status& status) {
  return IsBusy(status) || http::IsIndeterminate(status);
}

}  // namespace ocisdk
