// The live picture as JSON, as docs/operations.md describes it. Pure function.
#pragma once

#include "ocisdk/base/json_text.h"
#include "provider/monitoring/process_status.h"

namespace provider {

ocisdk::JsonText StatusJson(const ProcessStatus& status);

}  // namespace provider
