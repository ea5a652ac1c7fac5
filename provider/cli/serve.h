// Puts the parts together and serves until SIGTERM or SIGINT. Call it once, from the main thread.
#pragma once

#include "provider/config/layers.h"

namespace provider {

// `settings` is what `sources` gave at the start.
absl::Status Serve(const SettingsSources& sources, const Settings& settings);

}  // namespace provider
