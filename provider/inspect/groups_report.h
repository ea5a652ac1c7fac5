// The `groups` command: one line per pool. Pure function.
#pragma once

#include "provider/inspect/survey.h"

namespace provider {

Report GroupsReport(const Survey& survey, Detail detail = Detail::kFolded);

}  // namespace provider
