#include "provider/model/observation.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"

namespace provider {

bool LaunchError::IsOutOfResources() const {
  // Letters only, so that "Out of host capacity." and "OUT_OF_HOST_CAPACITY" are one phrase.
  std::string letters = absl::AsciiStrToLower(code + message);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalpha(c); });
  // Throttling is no shortage.
  absl::StrReplaceAll({{"ratelimitexceeded", ""}}, &letters);
  for (const char* phrase :
       {"outofhostcapacity", "outofcapacity", "insufficientcapacity", "limitexceeded",
        "servicelimit", "quotaexceeded", "quotaswereexceeded"}) {
    if (absl::StrContains(letters, phrase)) return true;
  }
  return reservation_failed;
}

LaunchError MakeLaunchError(absl::string_view code, absl::string_view message) {
  return {code.empty() ? "LaunchFailed" : base::Printable(code, 100),
          base::Printable(message, 2000)};
}

}  // namespace provider
