// A resource's tags. Value type.
#pragma once

#include <map>
#include <string>

#include "base/json.h"

namespace ocisdk {

// Freeform tags by key and defined tags by "namespace.key". A freeform key cannot hold a dot, so
// the two never collide.
using Tags = std::map<std::string, std::string>;

Tags ReadTags(const base::Json& resource);

}  // namespace ocisdk
