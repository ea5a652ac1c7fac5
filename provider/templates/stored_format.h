// Learnt templates as they are kept in a ConfigMap. docs/templates.md describes the format. Pure
// functions.
#pragma once

#include <functional>

#include "provider/templates/learnt.h"

namespace provider {

// Of those that do not all fit in a ConfigMap, it leaves out the ones that changed longest ago.
std::string FormatTemplates(const LearntTemplates& templates);
// DATA_LOSS if it is corrupt, and FAILED_PRECONDITION if it is of a later version. An entry that is
// invalid is left out, and `dropped` is told why.
absl::StatusOr<LearntTemplates> ParseTemplates(
    const std::string& text,
    const std::function<void(const absl::Status&)>& dropped = [](const absl::Status&) {});

}  // namespace provider
