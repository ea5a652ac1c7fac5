#include "base/ini.h"

#include <ini.h>

#include "absl/base/call_once.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace base {
namespace {

bool StartsComment(char c) { return c == '#' || c == ';'; }

absl::string_view WithoutQuotesOrComment(absl::string_view value) {
  if (!value.empty() && (value.front() == '"' || value.front() == '\'')) {
    const size_t end = value.find(value.front(), 1);
    if (end != absl::string_view::npos) return value.substr(1, end - 1);
  }
  for (size_t i = 0; i < value.size(); ++i) {
    if (StartsComment(value[i]) && (i == 0 || absl::ascii_isspace(value[i - 1]))) {
      return absl::StripAsciiWhitespace(value.substr(0, i));
    }
  }
  return value;
}

// Feeds inih, which does not itself tell its handler the line.
struct IniParser {
  static char* NextLine(char* buffer, int size, void* self) {
    IniParser& parser = *static_cast<IniParser*>(self);
    // inih reports only sections that have a key, so each gets one without a name.
    const bool begins_section = std::exchange(parser.in_heading, false);
    if (!begins_section && parser.line == std::ssize(parser.lines)) return nullptr;
    const absl::string_view text =
        begins_section ? "=" : absl::StripAsciiWhitespace(parser.lines[parser.line++]);
    parser.in_heading = absl::StartsWith(text, "[");
    absl::SNPrintF(buffer, static_cast<size_t>(size), "%s", text);
    return buffer;
  }

  static int Take(void* self, const char* section, const char* name, const char* value) {
    IniParser& parser = *static_cast<IniParser*>(self);
    if (*section == '\0') {
      parser.problem = "a key comes before any [section]; add one above it";
      return 0;
    }
    IniSection& values = parser.file[std::string(absl::StripAsciiWhitespace(section))];
    if (*name == '\0') return 1;
    const auto [entry, added] =
        values.emplace(absl::AsciiStrToLower(name),
                       IniValue{std::string(WithoutQuotesOrComment(value)), value, parser.line});
    if (!added) {
      parser.problem = absl::StrCat("\"", Printable(entry->first, 60), "\" is already set on line ",
                                    entry->second.line, "; remove one");
    }
    return added ? 1 : 0;
  }

  std::vector<absl::string_view> lines;
  int line = 0;
  bool in_heading = false;
  IniFile file;
  std::string problem = "expected key=value or [section]";
};

}  // namespace

absl::StatusOr<IniFile> ParseIni(absl::string_view text, absl::string_view name) {
  static absl::once_flag configured;
  absl::call_once(configured, [] {
    // A pass phrase may hold what looks like a comment.
    ini_allow_inline_comments = false;
    ini_stop_on_first_error = true;
    ini_max_line = 1 << 16;
  });
  IniParser parser{absl::StrSplit(text, '\n')};
  if (ini_parse_stream(IniParser::NextLine, &parser, IniParser::Take, &parser) == 0)
    return std::move(parser.file);
  return absl::InvalidArgumentError(absl::StrCat(name, ":", parser.line, ": ", parser.problem));
}

}  // namespace base
