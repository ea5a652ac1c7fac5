// Learnt templates as they are kept in a ConfigMap. docs/templates.md describes the format. Pure
// functions.
#pragma once

#include "provider/templates/learnt.h"

namespace provider {

// Of those that do not all fit in a ConfigMap, it leaves out the ones that changed longest ago.
std::string FormatTemplates(const LearntTemplates& templates);
absl::StatusOr<LearntTemplates> ParseTemplates(const std::string& text);

}  // namespace provider
