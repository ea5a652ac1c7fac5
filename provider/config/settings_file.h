// The YAML file of --config. Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "provider/config/pool_settings.h"

namespace provider {

// The shared defaults come first, as a rule that matches every pool.
absl::StatusOr<std::vector<PoolRule>> LoadPoolRules(const std::string& path);

}  // namespace provider
