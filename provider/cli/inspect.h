// Runs `check`, `groups` or `template`: reads the pools as a serving provider would, and reports.
// It writes nothing, to OCI or to the cluster. Call it once, from the main thread.
#pragma once

#include "provider/cli/flags.h"
#include "provider/inspect/survey.h"

namespace provider {

absl::StatusOr<Report> Inspect(const CommandLine& command);

}  // namespace provider
