// What the program reads from the operating system: files and environment variables. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace base {

// A copy of the environment, so that tests can supply their own.
class Environment {
 public:
  Environment() = default;
  explicit Environment(std::map<std::string, std::string> variables)
      : variables_(std::move(variables)) {}
  static Environment OfProcess();

  // Empty when unset.
  std::string Get(const std::string& name) const;
  const std::map<std::string, std::string>& variables() const { return variables_; }
  // Replaces a leading "~/" with $HOME.
  std::string ExpandHome(const std::string& path) const;
  // Where a pod finds its service account's files, unless OCI's variables say otherwise.
  std::string ServiceAccountTokenPath() const;
  std::string ServiceAccountCaPath() const;

 private:
  std::map<std::string, std::string> variables_;
};

// A text file of at most 4 MiB as UTF-8 with "\n" line ends and no byte-order mark, however it
// was saved. UTF-16, as Windows PowerShell writes it, is converted, and so are the no-break
// spaces of text pasted from a web page.
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

// The file appears whole or not at all.
absl::Status WriteFile(const std::string& path, const std::string& text, int mode);

}  // namespace base
