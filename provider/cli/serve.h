// Puts the parts together and serves until SIGTERM or SIGINT. Call it once, from the main thread.
#pragma once

#include "ocisdk/base/files.h"
#include "provider/config/settings.h"

namespace provider {

absl::Status Serve(const Settings& settings, const ocisdk::Environment& environment);

}  // namespace provider
