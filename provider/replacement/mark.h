// The annotation that the old Nodes of a replacement carry, by which a provider that has restarted
// takes it up again. Value type and pure functions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "provider/replacement/proposal.h"

namespace provider {

struct Mark {
  static Mark Of(const Proposal& proposal, absl::Time wall_now);
  // Empty unless Format of this version gave the text.
  static std::optional<Mark> Parse(const std::string& text);
  std::string Format() const;

  absl::Time began;
  Cause cause = Cause::kOutdated;
  std::vector<InstanceId> old;
  // Machines, by group.
  std::map<GroupId, int> purchases;
  std::optional<double> hourly_saving;
};

}  // namespace provider
