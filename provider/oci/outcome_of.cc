#include "provider/oci/outcome_of.h"

#include "ocisdk/connection/error.h"

namespace provider {
namespace {

ocisdk::ApiError ApiErrorIn(const absl::Status& status) {
  return ocisdk::GetApiError(status).value_or(ocisdk::ApiError{});
}

Outcome::Kind KindOfOutcome(const absl::Status& status) {
  if (status.ok()) return Outcome::Kind::kApplied;
  if (http::IsIndeterminate(status)) return Outcome::Kind::kUnknown;
  if (absl::IsResourceExhausted(status)) return Outcome::Kind::kThrottled;
  if (ocisdk::IsBusy(status)) return Outcome::Kind::kBusy;
  return ApiErrorIn(status).http_status == 412 ? Outcome::Kind::kStale : Outcome::Kind::kRefused;
}

}  // namespace

Outcome OutcomeOf(const absl::Status& status) {
  const ocisdk::ApiError error = ApiErrorIn(status);
  return {KindOfOutcome(status), status, error.code, error.request_id};
}

Outcome OutcomeOfWrite(const absl::StatusOr<ocisdk::ReplyInfo>& reply) {
  if (!reply.ok()) return OutcomeOf(reply.status());
  return {.request_id = reply->request_id, .server_time = reply->server_time};
}

Outcome OutcomeOfResize(const absl::StatusOr<ocisdk::ReplyInfo>& reply, bool scaling) {
  Outcome outcome = OutcomeOfWrite(reply);
  if (scaling && ApiErrorIn(reply.status()).http_status == 409) outcome.kind = Outcome::Kind::kBusy;
  return outcome;
}

}  // namespace provider
