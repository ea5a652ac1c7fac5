// The output of `plan`: which nodes would be replaced, and what keeps the rest. Pure functions.
#pragma once

#include <string>

#include "base/json.h"
#include "provider/inspect/survey.h"
#include "provider/replacement/search/inputs.h"

namespace provider {

// Of what ReplacementsJson gives. Empty if there is nothing in it.
std::string ReplacementTables(const base::Json& replacements);

// Pools without a policy are shown as if they had the default one.
absl::StatusOr<Report> PlanReport(SearchInputs inputs);

}  // namespace provider
