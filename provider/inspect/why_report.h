// The `why` command: for each pod and each pool, all that keeps the one from waking the other. Pure
// function.
#pragma once

#include "provider/inspect/survey.h"
#include "provider/offerings/menu.h"
#include "provider/scheduling/manifests.h"

namespace provider {

// Fails if some pod can wake no pool.
Report WhyReport(const Survey& survey, const Manifests& manifests, Detail detail = Detail::kFolded);

// For each pod, the cheapest size of each line that would hold it, or else the largest.
std::set<GroupId> MembersToJudge(const Menu& menu, const Manifests& manifests);

}  // namespace provider
