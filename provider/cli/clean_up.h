// The command that removes what a provider has left in the cluster. The chart runs it after an
// uninstall. Thread-safe.
#pragma once

#include "provider/cli/flags.h"
#include "provider/inspect/report.h"

namespace provider {

absl::StatusOr<Report> CleanUp(const CommandLine& command);

}  // namespace provider
