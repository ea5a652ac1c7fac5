#include "provider/templates/boot/shell.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "provider/templates/boot/shell_flow.h"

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
      } else if (c == '>' || (c == '&' && absl::ConsumePrefix(&rest_, ">"))) {
        StartRedirection();
      } else if (c == '\n' || c == ';' || c == '|' || c == '&' || c == '(' || c == ')') {
        Separate(c);
      } else if (c == '<' && absl::ConsumePrefix(&rest_, "<") &&
                 !absl::ConsumePrefix(&rest_, "<")) {
        StartHereDocument();
      } else if (c == '\'') {
        Append(Until('\''));
      } else if (c == '"') {
        Append("");
        while (!rest_.empty() && !absl::ConsumePrefix(&rest_, "\"")) InterpretQuoted(Take());
      } else {
        Interpret(c);
      }
    }
    EndCommand();
    const std::set<ShellFlow::Scope> running = flow_.ScopesThatRun();
    for (size_t i = 0; i < commands_.size(); ++i) {
      commands_[i].conditional |= !running.contains(scopes_[i]);
      if (commands_[i].output.starts_with("/dev/")) commands_[i].output.clear();
    }
    return std::move(commands_);
  }

 private:
  struct Variable {
    std::string value;
    ShellFlow::Scope scope = ShellFlow::Scope::kScript;
    // The command that did nothing but set it.
    std::optional<size_t> set_by;
  };
  enum class NextWord { kArgument, kOutput, kDiscarded };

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

  void InterpretQuoted(char c) {
    // In quotes a backslash escapes only these, so that printf still gets its own.
    const bool literal =
        c == '\\' && !rest_.empty() && !absl::StrContains("$`\"\\\n", rest_.front());
    literal ? Append("\\") : Interpret(c);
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
    const Variable& variable = found->second;
    if (variable.set_by) commands_[*variable.set_by].conditional = true;
    // The function that set it may never be called.
    if (variable.scope != ShellFlow::Scope::kScript && variable.scope != flow_.scope()) return "$";
    expanded_ += variable.value.size();
    return expanded_ > kMaxExpandedBytes ? "$" : variable.value;
  }

  void EndWord() {
    if (!word_) return;
    std::string word = *std::exchange(word_, std::nullopt);
    const NextWord use = std::exchange(next_word_, NextWord::kArgument);
    if (use == NextWord::kArgument) {
      command_.words.push_back(std::move(word));
    } else if (use == NextWord::kOutput) {
      command_.output = std::move(word);
    }
  }

  void StartRedirection() {
    const bool errors = word_ == "2";
    if (errors || word_ == "1") word_.reset();
    EndWord();
    const bool appends = absl::ConsumePrefix(&rest_, ">");
    const bool to_descriptor = absl::ConsumePrefix(&rest_, "&");
    next_word_ = errors || to_descriptor ? NextWord::kDiscarded : NextWord::kOutput;
    if (next_word_ == NextWord::kOutput) command_.appends = appends;
  }

  void Separate(char c) {
    EndWord();
    std::vector<std::string>& words = command_.words;
    if (c == '(' && !words.empty() && !words.back().ends_with('=') &&
        absl::ConsumePrefix(&rest_, ")")) {
      flow_.Define(words.back());
      words.clear();
      return;
    }
    EndCommand();
    std::string separator(1, c);
    if ((c == '&' || c == '|') && absl::ConsumePrefix(&rest_, separator)) separator += c;
    flow_.Separator(separator);
    if (c != '\n') piped_ = separator == "|";
    if (c == '\n' && here_end_) ReadHereDocument();
  }

  void EndCommand() {
    EndWord();
    next_word_ = NextWord::kArgument;
    ShellCommand command = std::exchange(command_, {});
    std::vector<std::string>& words = command.words;
    if (words.empty()) return;
    flow_.Enter(words);
    if (!words.empty() && words.front() == "sudo") words.erase(words.begin());
    if (words.empty()) return;
    command.conditional = flow_.conditional();
    NoteAssignments(command);
    if (words.front() == "tee" && words.size() > 1) {
      ShellCommand& writer = piped_ && !commands_.empty() ? commands_.back() : command;
      writer.output = words.back();
      writer.appends = words[1] == "-a" || words[1] == "--append";
    }
    piped_ = false;
    commands_.push_back(std::move(command));
    scopes_.push_back(flow_.scope());
  }

  void NoteAssignments(const ShellCommand& command) {
    const std::vector<std::string>& words = command.words;
    const bool alone = words.size() == 1 || words.front() == "local";
    for (const std::string& word : words) {
      const std::string name(word.begin(), std::ranges::find_if_not(word, InName));
      absl::string_view text = absl::string_view(word).substr(name.size());
      const bool adds = absl::ConsumePrefix(&text, "+");
      if (!absl::ConsumePrefix(&text, "=")) continue;
      Variable& variable = variables_[name];
      const size_t kept =
          adds || absl::StartsWith(text, variable.value) ? variable.value.size() : 0;
      if (!adds) variable.value.clear();
      variable.value.append(text.data(), text.size());
      if (command.conditional) {
        // What was only added to is still there.
        const bool separated = kept > 0 && variable.value.find_first_of(" ,", kept) == kept;
        variable.value.resize(separated ? kept + 1 : 0);
        variable.value += '$';
      }
      variable.scope = flow_.scope();
      variable.set_by = alone ? std::optional(commands_.size()) : std::nullopt;
    }
  }

  void StartHereDocument() {
    EndWord();
    absl::ConsumePrefix(&rest_, "-");
    while (absl::ConsumePrefix(&rest_, " ")) {
    }
    here_end_.emplace();
    here_owner_ = commands_.size();
    here_expands_ = true;
    while (!rest_.empty() && !absl::ascii_isspace(rest_.front()) &&
           !absl::StrContains(">|;", rest_.front())) {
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
      while (!rest_.empty()) InterpretQuoted(Take());
      rest_ = script;
      document = std::exchange(word_, std::nullopt).value_or("");
    }
    if (here_owner_ < commands_.size()) commands_[here_owner_].here_document = std::move(document);
  }

  absl::string_view rest_;
  std::optional<std::string> word_;
  NextWord next_word_ = NextWord::kArgument;
  ShellCommand command_;
  bool piped_ = false;
  std::vector<ShellCommand> commands_;
  // One for each command.
  std::vector<ShellFlow::Scope> scopes_;
  ShellFlow flow_;
  std::map<std::string, Variable> variables_;
  size_t expanded_ = 0;
  // The line that ends the here-document which starts on the next line.
  std::optional<std::string> here_end_;
  size_t here_owner_ = 0;
  bool here_expands_ = false;
};

}  // namespace

std::vector<ShellCommand> SplitShell(absl::string_view script) { return Splitter(script).Split(); }

std::optional<std::string> PrintedBy(const ShellCommand& command) {
  const std::vector<std::string>& words = command.words;
  if (words[0] == "cat" || words[0] == "tee") return command.here_document;
  if (words[0] != "echo" && words[0] != "printf") return std::nullopt;
  const auto unescaped = [](const std::string& text) {
    return absl::StrReplaceAll(text, {{"\\n", "\n"}});
  };
  auto argument = words.begin() + 1;
  if (argument == words.end()) return "\n";
  if (words[0] == "echo") {
    const std::string option = *argument == "-e" || *argument == "-n" ? *argument++ : "";
    const std::string line = absl::StrJoin(argument, words.end(), " ");
    return (option == "-e" ? unescaped(line) : line) + (option == "-n" ? "" : "\n");
  }
  // The format is used again while arguments remain.
  const std::vector<std::string> pieces = absl::StrSplit(unescaped(*argument++), "%s");
  std::string text;
  do {
    text += pieces[0];
    for (size_t i = 1; i < pieces.size(); ++i)
      text += (argument == words.end() ? "" : *argument++) + pieces[i];
  } while (pieces.size() > 1 && argument != words.end() && text.size() < kMaxExpandedBytes);
  return text;
}

}  // namespace provider
