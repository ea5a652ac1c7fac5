#include "ocisdk/base/status.h"

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace ocisdk {

absl::Status WithContext(const absl::Status& status, absl::string_view context) {
  if (status.ok()) return status;
  absl::Status result(status.code(), absl::StrCat(context, ": ", status.message()));
  status.ForEachPayload(
      [&](absl::string_view type, const absl::Cord& payload) { result.SetPayload(type, payload); });
  return result;
}

std::string Printable(absl::string_view text, size_t limit) {
  std::string line;
  for (const char c : text.substr(0, limit)) {
    if (absl::ascii_isprint(c)) {
      line += c;
    } else {
      line += absl::ascii_isspace(c) ? ' ' : '?';
    }
  }
  if (text.size() > limit) line += "...";
  return line;
}

}  // namespace ocisdk
