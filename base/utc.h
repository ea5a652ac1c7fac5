// Times as text. Pure function.
#pragma once

#include <string>

#include "absl/time/time.h"

namespace base {

// RFC 3339, in UTC, to the second.
inline std::string FormatUtc(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

}  // namespace base
