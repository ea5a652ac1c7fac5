#include "provider/templates/boot/shell_flow.h"

#include <algorithm>
#include <array>
#include <utility>

namespace provider {
namespace {

// Other commands are expected to succeed.
constexpr std::array kTests = {"!",          "[",    "[[",   "command", "grep",
                               "nvidia-smi", "test", "type", "which"};

}  // namespace

void ShellFlow::Open(const std::string& end, bool branches) {
  const Scope function = std::exchange(defining_, Scope::kScript);
  blocks_.push_back(
      {end, branches || conditional(), function == Scope::kScript ? scope() : function, guarded_});
  guarded_ = false;
}

void ShellFlow::Close(absl::string_view end) {
  // A pattern in a `case` ends with a bracket that closes nothing.
  if (blocks_.empty() || blocks_.back().end != end) return;
  guarded_ = blocks_.back().guarded_outside;
  blocks_.pop_back();
}

void ShellFlow::Define(const std::string& name) {
  defining_ = functions_.try_emplace(name, static_cast<Scope>(functions_.size() + 1)).first->second;
}

void ShellFlow::Enter(std::vector<std::string>& words) {
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    if (*word == "if" || *word == "case") {
      Open(*word == "if" ? "fi" : "esac", true);
    } else if (*word == "{") {
      Open("}", false);
    } else if (*word == "fi" || *word == "esac" || *word == "}") {
      Close(*word);
    } else if (*word == "function" && word + 1 != words.end()) {
      Define(*++word);
    } else if (*word != "then" && *word != "else" && *word != "elif" && *word != "do") {
      break;
    }
  }
  words.erase(words.begin(), word);
  continues_ = false;
  after_test_ = !words.empty() && std::ranges::count(kTests, words.front()) > 0;
  if (!conditional()) mentions_[scope()].insert(words.begin(), words.end());
}

void ShellFlow::Separator(absl::string_view separator) {
  if (separator == "(") return Open(")", false);
  if (separator == ")") return Close(")");
  if (separator == "&&" || separator == "||" || separator == "|") {
    guarded_ |= separator == "||" || (separator == "&&" && after_test_);
    continues_ = true;
  } else if (!continues_) {
    guarded_ = false;
  }
}

std::set<ShellFlow::Scope> ShellFlow::ScopesThatRun() const {
  std::set<Scope> running = {Scope::kScript};
  for (std::vector<Scope> pending = {Scope::kScript}; !pending.empty();) {
    const auto mentioned = mentions_.find(pending.back());
    pending.pop_back();
    if (mentioned == mentions_.end()) continue;
    for (const std::string& word : mentioned->second) {
      const auto called = functions_.find(word);
      if (called != functions_.end() && running.insert(called->second).second)
        pending.push_back(called->second);
    }
  }
  return running;
}

}  // namespace provider
