// Builds the one Settings object from its four sources. In falling precedence: flags, the YAML
// file, the in-tree provider's INI file, and the environment. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "provider/config/settings.h"

namespace provider {

// One setting, under the names that each source has for it.
struct Option {
  // Arguments are a list whose entries mean nothing apart.
  enum class Form { kValue, kSwitch, kList, kArguments };

  // Without the dashes. Its YAML key is the same in camelCase.
  std::string flag;
  // For the help; empty for a switch.
  std::string value_name;
  std::string help;
  // A list's values replace those of every source below.
  std::function<absl::Status(Settings&, const std::vector<std::string>& values)> set;
  Form form = Form::kValue;
  // Later ones win.
  std::vector<std::string> variables;
  std::string ini_key;
};

const std::vector<Option>& Options();

struct SettingsSources {
  // The values given, by flag.
  std::map<std::string, std::vector<std::string>> flags;
  std::string yaml_file;
  // The chart's, in the place of that.
  std::string values_file;
  std::string ini_file;
  base::Environment environment;
  // If set, it replaces the pools that the other sources name or discover.
  ocisdk::PoolId only_pool;
  // For a command that has something to say without any.
  bool pools_optional = false;
  // What `yaml_file` held when the caller read it. If set, that file is not read again.
  std::optional<std::string> yaml_text;
};

// Reads the files anew, but for `yaml_text`. An error names the flag, the variable, or the file and
// line.
absl::StatusOr<Settings> LoadSettings(const SettingsSources& sources);

}  // namespace provider
