// The `check` command: whether the provider would work, and what to change. Pure functions.
#pragma once

#include "provider/inspect/survey.h"

namespace provider {

Report CheckReport(const Survey& survey, Detail detail = Detail::kFolded);

// What is wrong with one pool, worst first.
std::vector<std::string> ProblemsOf(const PoolStatus& pool);
// The fleet's own, and then one for each discovery that failed. Without them, a short list of pools
// would pass for a whole one.
std::vector<std::string> FleetWarnings(const Survey& survey);

}  // namespace provider
