// Makes a pool's profile from its description, what was learnt and the user's settings. Pure
// functions.
#pragma once

#include <string>
#include <vector>

#include "provider/config/config.h"
#include "provider/model/profile.h"
#include "provider/templates/learnt.h"

namespace provider {

PoolProfile BuildProfile(const PoolSummary& summary,
                         const absl::StatusOr<PoolDescription>& description, const Config& config,
                         const std::optional<Learnt>& learnt = {});

// Of the template that BuildProfile gives for the same arguments.
TemplateOrigins ExplainTemplate(const PoolSummary& summary, const PoolDescription& description,
                                const Config& config, const std::optional<Learnt>& learnt);

}  // namespace provider
