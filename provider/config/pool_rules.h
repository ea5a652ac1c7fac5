// The `defaults` and `pools` sections of the YAML file. Mistakes are recorded in the document.
#pragma once

#include <string>
#include <vector>

#include "provider/config/pool_settings.h"
#include "provider/config/yaml.h"

namespace provider {

// The shared defaults come first, as a rule that matches every pool. Then comes what each family
// says of its pools.
std::vector<PoolRule> ReadPoolRules(const Yaml& file, const Yaml& families);

}  // namespace provider
