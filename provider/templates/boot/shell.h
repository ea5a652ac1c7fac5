// Splits a shell script into commands without running it. Pure function.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace provider {

struct ShellCommand {
  // Without quotes. A variable that the script set to plain text is expanded; whatever is known
  // only at boot leaves a '$'.
  std::vector<std::string> words;
  std::string here_document;
  // Inside an `if` or a `case`, or behind a test, so it may not run.
  bool conditional = false;
};

std::vector<ShellCommand> SplitShell(absl::string_view script);

}  // namespace provider
