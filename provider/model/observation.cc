#include "provider/model/observation.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"

namespace provider {
namespace {

bool Says(const LaunchError& error, std::initializer_list<const char*> phrases) {
  // Letters only, so that "Out of host capacity." and "OUT_OF_HOST_CAPACITY" are one phrase.
  std::string letters = absl::AsciiStrToLower(error.code + error.message);
  std::erase_if(letters, [](char c) { return !absl::ascii_isalpha(c); });
  // Throttling is no shortage.
  absl::StrReplaceAll({{"ratelimitexceeded", ""}}, &letters);
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return absl::StrContains(letters, phrase); });
}

}  // namespace

bool LaunchError::IsOverQuota() const {
  return Says(*this, {"quotaexceeded", "quotaswereexceeded"});
}

bool LaunchError::IsOverLimitOrQuota() const {
  return IsOverQuota() || Says(*this, {"limitexceeded", "servicelimit"});
}

bool LaunchError::IsOutOfResources() const {
  return reservation_failed || IsOverLimitOrQuota() ||
         Says(*this, {"outofhostcapacity", "outofcapacity", "insufficientcapacity"});
}

LaunchError MakeLaunchError(absl::string_view code, absl::string_view message) {
  return {code.empty() ? "LaunchFailed" : base::Printable(code, 100),
          base::Printable(message, 2000)};
}

}  // namespace provider
