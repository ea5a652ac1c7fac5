// Makes a pool's profile from its description, what was learnt and the user's settings. Pure
// functions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "provider/config/config.h"
#include "provider/model/profile.h"
#include "provider/templates/boot/boot_facts.h"
#include "provider/templates/learnt.h"

namespace provider {

// ReadBootFacts, or a cache of it.
using BootReader = std::function<BootFacts(const std::map<std::string, std::string>& metadata)>;

PoolProfile BuildProfile(const PoolSummary& summary,
                         const absl::StatusOr<PoolDescription>& description, const Config& config,
                         const std::optional<Learnt>& learnt = {},
                         const BootReader& read_boot = ReadBootFacts);

// Of the template that BuildProfile gives for the same arguments.
TemplateOrigins ExplainTemplate(const PoolSummary& summary, const PoolDescription& description,
                                const Config& config, const std::optional<Learnt>& learnt);

}  // namespace provider
