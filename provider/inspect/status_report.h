// The `status` command: a running provider's status page, for people. Pure function.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "provider/inspect/report.h"

namespace provider {

// `page` is the JSON of /status, which is passed on whole. In the text, `filter` keeps only the
// entries of the history that contain it, in any letter case.
absl::StatusOr<Report> StatusReport(const std::string& page, const std::string& filter,
                                    Detail detail = Detail::kFolded);

}  // namespace provider
