// All that follows from a pool's description and the user's settings. Pure function.
#pragma once

#include <string>
#include <vector>

#include "provider/config/catalog.h"
#include "provider/config/settings.h"
#include "provider/templates/node_template.h"

namespace provider {

struct Policy {
  Settings settings;
  Catalog catalog;
  // Such as "us-ashburn-1".
  std::string region;
};

// How the warnings begin that mean a pool will not scale properly.
inline constexpr char kDangerWarning[] = "DANGER: ";
inline constexpr char kNoTemplateWarning[] = "no template, so it cannot scale from zero: ";

struct PoolProfile {
  absl::StatusOr<NodeTemplate> node;
  absl::StatusOr<double> hourly_price;
  AutoscalingOptions options;
  bool check_capacity = false;
  bool paused = false;
  GpuSettings gpu;
  // Each is logged when it first appears.
  std::vector<std::string> warnings;
};

PoolProfile BuildProfile(const PoolSummary& summary,
                         const absl::StatusOr<PoolDescription>& description, const Policy& policy);

// Of the template that BuildProfile gives for the same arguments.
TemplateOrigins ExplainTemplate(const PoolSummary& summary, const PoolDescription& description,
                                const Policy& policy);

}  // namespace provider
