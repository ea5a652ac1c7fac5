// Turns the command line and the environment into settings. Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "provider/config/layers.h"
#include "provider/inspect/cost_report.h"
#include "provider/inspect/policy_report.h"
#include "provider/oci/prune.h"

namespace provider {

enum class Subcommand {
  kNone,
  kCheck,
  kGroups,
  kTemplate,
  kWhy,
  kPlan,
  kCost,
  kPolicy,
  kStatus,
  kMigrate,
  kPrune,
  kCleanUp
};

struct CommandLine {
  // If not empty, print this and do nothing else: the help or the version.
  std::string output;
  Subcommand subcommand = Subcommand::kNone;
  bool json = false;
  Detail detail = Detail::kFolded;
  // For `cost`.
  CostKey cost_by;
  // For `template`: an OCID or a name.
  std::string pool;
  bool explain = false;
  // For `why`: NAME or NAMESPACE/NAME.
  std::string pod;
  // For `why` and `migrate`.
  std::string file;
  // For `status`.
  std::string filter;
  // For `clean-up`: a label selector.
  std::string once_gone;
  PolicyRequest policy;
  PruneRequest prune;
  SettingsSources sources;
  Settings settings;
};

// `arguments` excludes the program's name.
absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> arguments,
                                             const base::Environment& environment);

}  // namespace provider
