#include "provider/model/kube/labels.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace provider {
namespace {

bool IsWord(absl::string_view text, size_t longest) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  return !text.empty() && text.size() <= longest && absl::ascii_isalnum(text.front()) &&
         absl::ascii_isalnum(text.back()) && std::all_of(text.begin(), text.end(), allowed);
}

absl::Status Invalid(absl::string_view text, absl::string_view expected) {
  return absl::InvalidArgumentError(
      absl::StrCat("\"", base::Printable(text, 100), "\" is not ", expected));
}

}  // namespace

absl::Status CheckName(absl::string_view name) {
  const size_t slash = name.find('/');
  const bool prefixed = slash != absl::string_view::npos;
  const absl::string_view domain = name.substr(0, slash);
  if ((prefixed && (!IsWord(domain, 253) || domain != absl::AsciiStrToLower(domain))) ||
      !IsWord(prefixed ? name.substr(slash + 1) : name, 63)) {
    return Invalid(name, "a Kubernetes name such as example.com/team");
  }
  return absl::OkStatus();
}

absl::Status CheckLabel(absl::string_view key, absl::string_view value) {
  RETURN_IF_ERROR(CheckName(key));
  if (value.empty() || IsWord(value, 63)) return absl::OkStatus();
  return Invalid(value, "a label value: up to 63 letters, digits, '-', '_' and '.'");
}

std::vector<std::string> SplitList(absl::string_view text) {
  std::vector<std::string> entries;
  for (const absl::string_view entry : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    entries.emplace_back(absl::StripAsciiWhitespace(entry));
  }
  return entries;
}

absl::StatusOr<std::map<std::string, std::string>> ParsePairs(absl::string_view text) {
  std::map<std::string, std::string> pairs;
  for (const absl::string_view entry : SplitList(text)) {
    const size_t equals = entry.find('=');
    if (equals == absl::string_view::npos) return Invalid(entry, "of the form key=value");
    if (!pairs
             .emplace(absl::StripAsciiWhitespace(entry.substr(0, equals)),
                      absl::StripAsciiWhitespace(entry.substr(equals + 1)))
             .second) {
      return Invalid(entry, "the first value for its key");
    }
  }
  return pairs;
}

absl::StatusOr<Labels> ParseLabels(absl::string_view text) {
  ASSIGN_OR_RETURN(Labels labels, ParsePairs(text));
  for (const auto& [key, value] : labels) RETURN_IF_ERROR(CheckLabel(key, value));
  return labels;
}

absl::StatusOr<Taints> ParseTaints(absl::string_view text) {
  Taints taints;
  for (const std::string& entry : SplitList(text)) {
    const std::pair<std::string, std::string> halves =
        absl::StrSplit(entry, absl::MaxSplits(':', 1));
    const std::string& effect = halves.second;
    if (effect != "NoSchedule" && effect != "PreferNoSchedule" && effect != "NoExecute") {
      return Invalid(entry,
                     "a taint: key=value, then :NoSchedule, :PreferNoSchedule or :NoExecute");
    }
    const std::pair<std::string, std::string> label =
        absl::StrSplit(halves.first, absl::MaxSplits('=', 1));
    RETURN_IF_ERROR(CheckLabel(label.first, label.second));
    taints[{label.first, effect}] = label.second;
  }
  return taints;
}

bool Selects(const Selections& selections, const Labels::value_type& label) {
  return std::ranges::any_of(selections, [&](const auto& one) {
    return one.first == label.first && (one.second.empty() || one.second == label.second);
  });
}

void AddSelections(const std::string& key, const std::string& op,
                   const std::vector<std::string>& values, Selections& selections) {
  if (op == "In") {
    for (const std::string& value : values) selections.emplace_back(key, value);
  } else if (key.ends_with("kubernetes.io/arch")) {
    // To rule out one of the two that OCI has is to ask for the other.
    const bool no_arm = std::ranges::count(values, "arm64") > 0;
    if (no_arm || std::ranges::count(values, "amd64") > 0)
      selections.emplace_back(key, no_arm ? "amd64" : "arm64");
  } else if (op != "DoesNotExist") {
    selections.emplace_back(key, "");
  }
}

std::string FormatTaint(const Taints::value_type& taint) {
  const auto& [key, effect] = taint.first;
  return absl::StrCat(key, taint.second.empty() ? "" : "=", taint.second, ":", effect);
}

}  // namespace provider
