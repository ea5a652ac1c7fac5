// Reads the limits on a family or on all pools. A pure function.
#pragma once

#include "provider/config/yaml.h"
#include "provider/model/usage.h"

namespace provider {

// Mistakes are recorded in the file's status.
Usage ReadLimits(const Yaml& yaml);

}  // namespace provider
