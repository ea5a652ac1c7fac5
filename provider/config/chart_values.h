// Reads the Helm chart's values as the settings that the chart would give the provider. A pure
// function.
#pragma once

#include "provider/config/settings.h"
#include "provider/config/yaml.h"

namespace provider {

// All but those under `config` and `catalog`, and those that only make sense inside the pod.
// Mistakes are recorded in the file's status.
void ReadChartValues(const Yaml& values, Settings& settings);

}  // namespace provider
