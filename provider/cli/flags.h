// Turns the command line and the environment into settings. Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "ocisdk/base/files.h"
#include "provider/config/layers.h"

namespace provider {

enum class Subcommand { kNone, kCheck, kGroups, kTemplate };

struct CommandLine {
  // If not empty, print this and do nothing else: the help or the version.
  std::string output;
  Subcommand subcommand = Subcommand::kNone;
  bool json = false;
  // For `template`: an OCID or a name.
  std::string pool;
  bool explain = false;
  SettingsSources sources;
  Settings settings;
};

// `arguments` excludes the program's name.
absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> arguments,
                                             const ocisdk::Environment& environment);

}  // namespace provider
