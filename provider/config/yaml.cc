#include "provider/config/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/files.h"
#include "base/json.h"
#include "base/status.h"
#include "re2/re2.h"

namespace provider {

namespace {

constexpr int kMaxDepth = 100;
// yaml-cpp takes about 500 bytes for each.
constexpr int kMaxNodes = 200'000;
// Aliases let a short file repeat itself without end. A file of 1,000 pools takes a tenth of this.
constexpr size_t kMaxWork = 3'000'000;
constexpr size_t kLongestPath = 1000;

class BoundsCheck final : public YAML::EventHandler {
 public:
  // yaml-cpp takes a stray comma for an empty document, over and over.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a stray comma");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t) override { Count(mark); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t) override { Count(mark); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                const std::string&) override {
    Count(mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {
    Enter(mark);
  }
  void OnSequenceEnd() override { --depth_; }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {
    Enter(mark);
  }
  void OnMapEnd() override { --depth_; }

 private:
  void Count(const YAML::Mark& mark) {
    if (++nodes_ > kMaxNodes) throw YAML::ParserException(mark, "over 200,000 values");
  }

  // yaml-cpp's own limit is reported as "bad file".
  void Enter(const YAML::Mark& mark) {
    Count(mark);
    if (++depth_ > kMaxDepth) throw YAML::ParserException(mark, "nested over 100 levels deep");
  }

  int last_start_ = -1;
  int nodes_ = 0;
  int depth_ = 0;
};

// yaml-cpp mostly calls that an illegal map value. Lines count from 0.
bool IsIndentedByTab(const std::string& text, int number) {
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (number-- == 0)
      return absl::StrContains(line.substr(0, line.find_first_not_of(" \t")), '\t');
  }
  return false;
}

// JSON writes an emoji as a pair of escapes, which YAML does not have. As for kubectl, text that
// starts with a brace is JSON.
std::string WithoutSurrogates(const std::string& text) {
  if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{")) return text;
  static const RE2 kEscape(R"((?is)(\\u[dD][89ab]\w\w\\u[dD][c-f]\w\w)|\\.)", RE2::Latin1);
  std::string plain;
  re2::StringPiece rest(text);
  for (std::array<re2::StringPiece, 2> found;
       kEscape.Match(rest, 0, rest.size(), RE2::UNANCHORED, found.data(), 2);) {
    const std::string escape(found[0]);
    const auto start = static_cast<size_t>(found[0].data() - rest.data());
    const auto decoded = found[1].empty()
                             ? absl::StatusOr<std::string>(escape)
                             : base::ReadJson("\"" + escape + "\"",
                                              [](const base::Json& json) { return json.String(); });
    plain.append(rest.data(), start).append(decoded.value_or(escape));
    rest.remove_prefix(start + escape.size());
  }
  return plain.append(rest.data(), rest.size());
}

// Levenshtein's, ignoring case.
size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced =
          diagonal + (absl::ascii_tolower(c) == absl::ascii_tolower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<YAML::Node> LoadDocuments(const std::string& text) {
  std::istringstream input(text);
  YAML::Parser parser(input);
  for (BoundsCheck check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(text);
}

std::string UnknownKey(const std::string& key, const std::vector<std::string>& known) {
  const auto distance = [&](const std::string& other) {
    return EditDistance(key.substr(0, 100), other);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  return distance(nearest) <= std::max<size_t>(2, nearest.size() / 3)
             ? absl::StrCat("unknown key; did you mean ", nearest, "?")
             : absl::StrCat("unknown key; the keys here are ", absl::StrJoin(known, ", "));
}

struct Yaml::Document {
  std::string file;
  absl::Status status;
  size_t work = 0;
};

Yaml::Yaml(std::shared_ptr<Document> document, const YAML::Node& node, std::string path, int line)
    : document_(std::move(document)),
      node_(std::make_shared<YAML::Node>(node)),
      path_(std::move(path)),
      line_(line) {
  document_->work += 1 + path_.size() / 64;
}

absl::StatusOr<Yaml> Yaml::Parse(const std::string& text, const std::string& file) {
  ASSIGN_OR_RETURN(const std::vector<Yaml> all, ParseAll(text, file));
  if (all.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(file, ":", all[1].line_, ": a second document; merge the two"));
  }
  return all.empty() ? Yaml(std::make_shared<Document>(Document{file}), YAML::Node(), "", 1)
                     : all[0];
}

absl::StatusOr<std::vector<Yaml>> Yaml::ParseAll(const std::string& text, const std::string& file) {
  try {
    const auto shared = std::make_shared<Document>(Document{file});
    std::vector<Yaml> all;
    for (const YAML::Node& node : LoadDocuments(WithoutSurrogates(text))) {
      if (!node.IsNull()) all.push_back({shared, node, "", node.Mark().line + 1});
    }
    return all;
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(absl::StrCat(
        file, ":", error.mark.line + 1, ": not YAML: ",
        IsIndentedByTab(text, error.mark.line) ? "the line is indented with a tab; use spaces"
                                               : base::Printable(error.msg)));
  }
}

absl::StatusOr<Yaml> Yaml::Load(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, base::ReadTextFile(path));
  return Parse(text, path);
}

bool Yaml::present() const { return !node_->IsNull(); }

void Yaml::Check(const absl::Status& status) const {
  if (status.ok() || !document_->status.ok()) return;
  document_->status = absl::InvalidArgumentError(
      absl::StrCat(document_->file, ":", line_, ": ", base::Printable(path_),
                   path_.empty() ? "" : ": ", status.message()));
}

bool Yaml::Holds(bool right, const char* expected) const {
  document_->work += node_->IsScalar() ? node_->Scalar().size() / 16 : 0;
  if (document_->work > kMaxWork) {
    Check(absl::InvalidArgumentError("too large with its aliases expanded; use defaults instead"));
    return false;
  }
  if (present() && !right) {
    const std::string found = node_->IsScalar() ? "\"" + base::Printable(node_->Scalar(), 60) + "\""
                              : node_->IsMap()  ? "keys and values"
                                                : "a list";
    Check(absl::InvalidArgumentError(absl::StrCat("expected ", expected, ", found ", found)));
  }
  return present() && right;
}

std::map<std::string, Yaml> Yaml::Members() const {
  std::map<std::string, Yaml> members;
  if (!Holds(node_->IsMap(), "keys and values")) return members;
  std::vector<Yaml> merged;
  for (const auto& entry : *node_) {
    const std::string key = entry.first.Scalar();
    if (!Holds(key.size() <= 512, "keys of a sane length")) break;
    const Yaml member(document_, entry.second, path_.empty() ? key : absl::StrCat(path_, ".", key),
                      entry.first.Mark().line + 1);
    if (key == "<<") {
      std::ranges::copy(entry.second.IsSequence() ? member.Items() : std::vector{member},
                        std::back_inserter(merged));
    } else if (const auto [first, added] = members.emplace(key, member); !added) {
      member.Check(absl::InvalidArgumentError(
          absl::StrCat("already set on line ", first->second.line_, "; remove one")));
    }
  }
  // yaml-cpp does not know merge keys. The first to set a key wins, and one may lead back to
  // itself.
  for (const Yaml& other : merged) {
    if (Holds(path_.size() < kLongestPath, "less nesting")) members.merge(other.Members());
  }
  return members;
}

Yaml Yaml::operator[](const std::string& key) const {
  const std::map<std::string, Yaml> members = Members();
  return members.contains(key) ? members.at(key) : Yaml(document_, YAML::Node(), path_, line_);
}

const Yaml& Yaml::Only(const std::vector<std::string>& keys) const {
  for (const auto& [key, member] : Members()) {
    if (std::ranges::count(keys, key) > 0) continue;
    member.Check(absl::InvalidArgumentError(UnknownKey(key, keys)));
  }
  return *this;
}

std::vector<Yaml> Yaml::Items() const {
  std::vector<Yaml> items;
  if (!Holds(node_->IsSequence(), "a list")) return items;
  for (const YAML::Node& item : *node_) {
    items.push_back(
        {document_, item, absl::StrCat(path_, "[", items.size(), "]"), item.Mark().line + 1});
  }
  return items;
}

std::vector<Yaml> Yaml::WithListNamed(const std::string& key) const {
  if (node_->IsScalar() || !Holds(path_.size() < kLongestPath, "less nesting")) return {};
  std::vector<Yaml> parts = node_->IsSequence() ? Items() : std::vector<Yaml>();
  for (const auto& [name, member] : node_->IsMap() ? Members() : std::map<std::string, Yaml>()) {
    if (name == key && member.node_->IsSequence() && member.node_->size() > 0 &&
        (*member.node_)[0].IsMap())
      return {*this};
    parts.push_back(member);
  }
  std::vector<Yaml> found;
  for (const Yaml& part : parts)
    std::ranges::move(part.WithListNamed(key), std::back_inserter(found));
  return found;
}

std::string Yaml::String() const {
  return Holds(node_->IsScalar(), "one value") ? node_->Scalar() : "";
}

std::string Yaml::Word() const { return std::string(absl::StripAsciiWhitespace(String())); }

bool Yaml::is_map() const { return node_->IsMap(); }
bool Yaml::is_list() const { return node_->IsSequence(); }

void Yaml::Require(bool holds, const std::string& complaint) const {
  if (!holds) Check(absl::InvalidArgumentError(complaint));
}

std::map<std::string, std::string> Yaml::StringMap() const {
  std::map<std::string, std::string> strings;
  for (const auto& [key, member] : Members()) strings[key] = member.String();
  return strings;
}

std::optional<bool> Yaml::Bool() const {
  bool value = false;
  return Holds(YAML::convert<bool>::decode(*node_, value), "true or false") ? std::optional(value)
                                                                            : std::nullopt;
}

std::optional<double> Yaml::Number() const {
  double value = 0;
  const bool fits = absl::SimpleAtod(String(), &value) && value >= 0 && value <= 1e9;
  return Holds(fits, "a number, not negative") ? std::optional(value) : std::nullopt;
}

std::optional<int> Yaml::Count() const {
  const std::optional<double> value = Number();
  if (!Holds(value && std::floor(*value) == *value, "a whole number")) return std::nullopt;
  return static_cast<int>(*value);
}

base::JsonText Yaml::ToJson() const {
  // An alias can lead back to its own anchor.
  if (!Holds(path_.size() < kLongestPath, "less nesting")) return {};
  if (node_->IsSequence()) {
    std::vector<base::JsonText> items;
    for (const Yaml& item : Items()) items.push_back(item.ToJson());
    return items;
  }
  if (node_->IsMap()) {
    base::JsonText::Members members;
    for (const auto& [key, member] : Members()) members.emplace_back(key, member.ToJson());
    return base::JsonText::Object(members);
  }
  // The tag "?" marks an unquoted scalar.
  if (node_->Tag() != "?") return String();
  if (bool value = false; YAML::convert<bool>::decode(*node_, value)) return value;
  if (int value = 0; absl::SimpleAtoi(String(), &value)) return value;
  return String();
}

absl::Status Yaml::status() const { return document_->status; }

absl::StatusOr<std::vector<Yaml>> ParseObjects(const std::string& text, const std::string& file) {
  ASSIGN_OR_RETURN(const std::vector<Yaml> documents, Yaml::ParseAll(text, file));
  std::vector<Yaml> objects;
  for (const Yaml& document : documents) {
    const bool list = document["kind"].String().ends_with("List") && document["items"].present();
    std::ranges::copy(list ? document["items"].Items() : std::vector{document},
                      std::back_inserter(objects));
    RETURN_IF_ERROR(document.status());
  }
  return objects;
}

}  // namespace provider
