#include "provider/inspect/render.h"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/status.h"

namespace provider {
namespace {

void Emit(const YAML::Node& node, YAML::Emitter& out) {
  if (node.IsScalar()) {
    // The tag "!" marks a quoted scalar.
    out << (node.Tag() == "!" ? YAML::DoubleQuoted : YAML::Auto) << node.Scalar();
  } else if (node.IsSequence()) {
    out << (node.size() == 0 ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (const YAML::Node& item : node) Emit(item, out);
    out << YAML::EndSeq;
  } else if (node.IsMap()) {
    out << (node.size() == 0 ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& member : node) {
      const std::string& key = member.first.Scalar();
      // Helm takes many a key for a number, a date, a switch or null.
      static const RE2 kWord(R"([A-Za-z][\w./-]*)");
      static const RE2 kKeyword("(?i)y|n|yes|no|on|off|true|false|null");
      const bool plain = RE2::FullMatch(key, kWord) && !RE2::FullMatch(key, kKeyword);
      out << YAML::Key << (plain ? YAML::Auto : YAML::DoubleQuoted) << key << YAML::Value;
      Emit(member.second, out);
    }
    out << YAML::EndMap;
  } else {
    out << YAML::Null;
  }
}

// In a terminal's columns.
size_t WidthOf(std::string cell) {
  if (std::ranges::all_of(cell, [](char c) { return absl::ascii_isascii(c); })) return cell.size();
  static const RE2 kMark(R"(\pM)");
  static const RE2 kWide(
      R"([\p{Han}\p{Hangul}\x{3000}-\x{30ff}\x{ff01}-\x{ff60}\x{1f300}-\x{1faff}])");
  static const RE2 kAny(".");
  RE2::GlobalReplace(&cell, kMark, "");
  RE2::GlobalReplace(&cell, kWide, "..");
  return static_cast<size_t>(RE2::GlobalReplace(&cell, kAny, "."));
}

}  // namespace

std::string Table(const std::vector<Row>& rows) {
  const auto shown = [](const std::string& cell) { return base::Printable(cell, 2000); };
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], WidthOf(shown(row[i])));
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = shown(row[i]);
      line.append(cell).append(widths[i] + 2 - WidthOf(cell), ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
    text.append(line).push_back('\n');
  }
  return text;
}

std::string AsComments(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines)
    text += line.empty() ? "#\n" : "# " + base::Printable(line, 2000) + "\n";
  return text;
}

std::string AsYaml(const base::JsonText& json) {
  try {
    YAML::Emitter out;
    Emit(YAML::Load(json.str()), out);
    return std::string(out.c_str()) + "\n";
  } catch (const YAML::Exception&) {
    // JSON is YAML too, if less pleasant to read.
    return json.str() + "\n";
  }
}

}  // namespace provider
