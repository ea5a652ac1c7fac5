#include "http/status.h"

namespace http {

absl::StatusCode StatusCodeOf(int http_status) {
  switch (http_status) {
    case 400:
    case 422:
      return absl::StatusCode::kInvalidArgument;
    case 401:
      return absl::StatusCode::kUnauthenticated;
    case 403:
      return absl::StatusCode::kPermissionDenied;
    case 404:
      return absl::StatusCode::kNotFound;
    case 409:
    case 412:
      return absl::StatusCode::kAborted;
    case 429:
      return absl::StatusCode::kResourceExhausted;
    case 501:
      return absl::StatusCode::kFailedPrecondition;
    default:
      return http_status >= 500 || http_status == 408 ? absl::StatusCode::kUnavailable
                                                      : absl::StatusCode::kFailedPrecondition;
  }
}

bool IsIndeterminate(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status) || absl::IsDataLoss(status);
}

}  // namespace http
