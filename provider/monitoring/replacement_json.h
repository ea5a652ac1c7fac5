// Replacements as the status page and the plan command give them. A pure function.
#pragma once

#include "base/json_text.h"
#include "provider/replacement/replacements.h"

namespace provider {

// Without `now`, nothing is said of how long a reason has yet to last.
base::JsonText ReplacementsJson(const Replacements& replacements, std::optional<absl::Time> now);

}  // namespace provider
