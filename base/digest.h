// Hashes that are the same in every process. Thread-safe.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace base {

// Raw bytes.
std::string Sha256(absl::string_view data);

}  // namespace base
