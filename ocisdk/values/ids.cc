#include "ocisdk/values/ids.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace ocisdk {

absl::string_view OcidType(absl::string_view text) {
  if (!absl::ConsumePrefix(&text, "ocid1.") || text.size() > 255) return {};
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
  };
  if (!std::all_of(text.begin(), text.end(), allowed)) return {};
  if (std::count(text.begin(), text.end(), '.') < 3 || text.back() == '.') return {};
  return text.substr(0, text.find('.'));
}

}  // namespace ocisdk
