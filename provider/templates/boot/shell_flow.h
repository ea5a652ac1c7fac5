// Follows a script's blocks, guards and functions, to tell which commands surely run.
// Not thread-safe.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace provider {

class ShellFlow {
 public:
  // A function's body, or the script itself.
  enum class Scope : int { kScript = 0 };

  // Takes each command in turn, and removes its leading keywords.
  void Enter(std::vector<std::string>& words);
  // One of && || | ; & ( ) or a newline.
  void Separator(absl::string_view separator);
  // The next block is this function's body.
  void Define(const std::string& name);

  // Of the command last entered, given that its scope runs.
  bool conditional() const { return guarded_ || (!blocks_.empty() && blocks_.back().conditional); }
  Scope scope() const { return blocks_.empty() ? Scope::kScript : blocks_.back().scope; }
  // Those that surely run, once the whole script has been seen.
  std::set<Scope> ScopesThatRun() const;

 private:
  struct Block {
    std::string end;
    bool conditional;
    Scope scope;
    bool guarded_outside;
  };

  void Open(const std::string& end, bool branches);
  void Close(absl::string_view end);

  std::vector<Block> blocks_;
  bool guarded_ = false;
  bool after_test_ = false;
  // After an operator a newline does not end the list.
  bool continues_ = false;
  std::map<std::string, Scope> functions_;
  Scope defining_ = Scope::kScript;
  // The words of each scope's unconditional commands. Any may name a function, as in `retry join`.
  std::map<Scope, std::set<std::string>> mentions_;
};

}  // namespace provider
