// A pod that names no architecture may have an image for only one. So a family's members of another
// architecture than its base are only for pods that ask for them. Pure functions.
#pragma once

#include <vector>

#include "provider/model/group_view.h"

namespace provider {

// A pod asks for the group by selecting one of these. Empty if any pod may have it.
Labels AskedForBy(const GroupView& group, const FleetSnapshot& fleet);

bool Asks(const Selections& pod, const Labels& asked_for_by);

// Whether selecting that key can be such a request.
bool CanAsk(const std::string& key);

}  // namespace provider
