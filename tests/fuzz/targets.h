// The fuzz targets, by the name of their folder of seeds. Each aborts on a finding. Not
// thread-safe.
#pragma once

#include <map>
#include <string>

using FuzzTarget = void (*)(const std::string& input);

const std::map<std::string, FuzzTarget>& FuzzTargets();
