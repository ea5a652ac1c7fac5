// Looks once at OCI, and at the cluster if the command needs it. Not thread-safe.
#pragma once

#include <functional>

#include "provider/cli/flags.h"
#include "provider/cli/session.h"
#include "provider/inspect/survey.h"

namespace provider {

// Returns the members of families with requirements that are to be looked at too.
using ChooseMembers = std::function<std::set<GroupId>(Session&)>;

// `more` is for a command's own reads. It is called last, if signing in worked.
Survey TakeSurvey(const CommandLine& command, const std::function<void(Session&)>& more = {},
                  const ChooseMembers& choose = {});

}  // namespace provider
