// What a command prints: one content in both forms. Value type.
#pragma once

#include <string>

#include "base/json_text.h"

namespace provider {

// How the text shows a large family. JSON is always whole.
enum class Detail { kFolded, kAll };

struct Report {
  std::string text;
  base::JsonText json;
  // Makes the exit status 1.
  bool failed = false;
};

}  // namespace provider
