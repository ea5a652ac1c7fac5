#include "provider/templates/boot/shell.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace provider {
namespace {

// In all. Variables that double each other would otherwise grow without bound.
constexpr size_t kMaxExpandedBytes = size_t{1} << 20;

bool InName(char c) { return absl::ascii_isalnum(c) || c == '_'; }

class Splitter {
 public:
  explicit Splitter(absl::string_view script) : rest_(script) {}

  std::vector<ShellCommand> Split() {
    while (!rest_.empty()) {
      const char c = Take();
      if (c == '#' && !word_) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (c == ' ' || c == '\t') {
        EndWord();
      } else if (c == '\n' || c == ';' || c == '|' || c == '&' || c == '(' || c == ')') {
        EndCommand();
        NoteSeparator(c);
        if (c == '\n' && here_end_) ReadHereDocument();
      } else if (c == '<' && absl::ConsumePrefix(&rest_, "<") &&
                 !absl::ConsumePrefix(&rest_, "<")) {
        StartHereDocument();
      } else if (c == '\'') {
        Append(Until('\''));
      } else if (c == '"') {
        Append("");
        while (!rest_.empty() && !absl::ConsumePrefix(&rest_, "\"")) Interpret(Take());
      } else {
        Interpret(c);
      }
    }
    EndCommand();
    return std::move(commands_);
  }

 private:
  char Take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  // Consumes `end` too.
  absl::string_view Until(char end) {
    const absl::string_view text = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
    return text;
  }

  void Append(absl::string_view text) {
    if (!word_) word_.emplace();
    word_->append(text.data(), text.size());
  }

  void Interpret(char c) {
    if (c == '\\' && !rest_.empty()) {
      if (const char next = Take(); next != '\n') Append({&next, 1});
    } else if (c == '`') {
      Until('`');
      Append("$");
    } else if (c == '$') {
      Append(Expand());
    } else {
      Append({&c, 1});
    }
  }

  std::string Expand() {
    if (absl::ConsumePrefix(&rest_, "(")) {
      for (int depth = 1; depth > 0 && !rest_.empty();) {
        const char c = Take();
        depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      }
      return "$";
    }
    std::string name;
    if (absl::ConsumePrefix(&rest_, "{")) {
      name = std::string(Until('}'));
    } else {
      while (!rest_.empty() && InName(rest_.front())) name += Take();
    }
    const auto found = variables_.find(name);
    if (found == variables_.end()) return "$";
    expanded_ += found->second.size();
    return expanded_ > kMaxExpandedBytes ? "$" : found->second;
  }

  void EndWord() {
    if (word_) words_.push_back(*std::exchange(word_, std::nullopt));
  }

  void EndCommand() {
    EndWord();
    if (words_.empty()) return;
    const std::string& first = words_.front();
    if (first == "if" || first == "case") ++depth_;
    if (first == "fi" || first == "esac") depth_ = std::max(0, depth_ - 1);
    const bool conditional = depth_ > 0 || guarded_;
    for (const std::string& word : words_) {
      const auto name_end = std::ranges::find_if_not(word, InName);
      if (name_end == word.end() || *name_end != '=') continue;
      variables_[{word.begin(), name_end}] =
          conditional ? "$" : std::string(name_end + 1, word.end());
    }
    commands_.push_back({std::exchange(words_, {}), "", conditional});
  }

  // What follows `||`, or a test and `&&`, may not run. Other commands are expected to succeed.
  void NoteSeparator(char c) {
    if (c == '\n' || c == ';') guarded_ = false;
    if ((c != '&' && c != '|') || !absl::ConsumePrefix(&rest_, {&c, 1}) || commands_.empty())
      return;
    const std::string& last = commands_.back().words.front();
    guarded_ |= c == '|' || last == "[" || last == "[[" || last == "test" || last == "grep";
  }

  void StartHereDocument() {
    EndWord();
    absl::ConsumePrefix(&rest_, "-");
    while (absl::ConsumePrefix(&rest_, " ")) {
    }
    here_end_.emplace();
    here_expands_ = true;
    while (!rest_.empty() && !absl::ascii_isspace(rest_.front()) && rest_.front() != '>' &&
           rest_.front() != '|') {
      if (const char c = Take(); c == '\'' || c == '"' || c == '\\') {
        here_expands_ = false;
      } else {
        *here_end_ += c;
      }
    }
  }

  void ReadHereDocument() {
    std::string document;
    while (!rest_.empty()) {
      const absl::string_view line = Until('\n');
      if (absl::StripAsciiWhitespace(line) == *here_end_) break;
      document.append(line.data(), line.size()).push_back('\n');
    }
    here_end_.reset();
    if (here_expands_) {
      const absl::string_view script = std::exchange(rest_, document);
      while (!rest_.empty()) Interpret(Take());
      rest_ = script;
      document = std::exchange(word_, std::nullopt).value_or("");
    }
    if (!commands_.empty()) commands_.back().here_document = std::move(document);
  }

  absl::string_view rest_;
  std::optional<std::string> word_;
  std::vector<std::string> words_;
  std::vector<ShellCommand> commands_;
  std::map<std::string, std::string> variables_;
  size_t expanded_ = 0;
  int depth_ = 0;
  bool guarded_ = false;
  // The line that ends the here-document which starts on the next line.
  std::optional<std::string> here_end_;
  bool here_expands_ = false;
};

}  // namespace

std::vector<ShellCommand> SplitShell(absl::string_view script) { return Splitter(script).Split(); }

}  // namespace provider
