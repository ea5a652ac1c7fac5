// The `template` command: the Node that a pool would add, and why. Pure function.
#pragma once

#include <string>

#include "provider/inspect/survey.h"

namespace provider {

// `pool` is an OCID or a name.
absl::StatusOr<Report> TemplateReport(const Survey& survey, const std::string& pool, bool explain);

}  // namespace provider
