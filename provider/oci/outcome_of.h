// Says how a call to OCI ended, in the terms that a node group decides by. Pure functions.
#pragma once

#include "ocisdk/connection/connection.h"
#include "provider/model/outcome.h"

namespace provider {

Outcome OutcomeOf(const absl::Status& status);
Outcome OutcomeOfWrite(const absl::StatusOr<ocisdk::ReplyInfo>& reply);
// The code with which a scaling pool refuses a resize is not documented, so any conflict counts.
Outcome OutcomeOfResize(const absl::StatusOr<ocisdk::ReplyInfo>& reply, bool scaling);

}  // namespace provider
