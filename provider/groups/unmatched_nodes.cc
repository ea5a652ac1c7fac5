#include "provider/groups/unmatched_nodes.h"

#include <algorithm>

#include "provider/groups/state/timing.h"

namespace provider {

void UnmatchedNodes::Note(absl::string_view name, bool matched, absl::Time now) {
  const std::lock_guard lock(mutex_);
  if (matched) {
    nodes_.erase(std::string(name));
    return;
  }
  if (nodes_.size() < kMaxNodes || nodes_.contains(std::string(name))) {
    nodes_.emplace(name, Seen{now}).first->second.last = now;
  } else {
    // Those beyond the limit share an entry, and count as new.
    nodes_[""] = {now, now};
  }
  if (now - swept_ < Timing::kNodeRememberedFor) return;
  swept_ = now;
  std::erase_if(nodes_, [&](const auto& node) {
    return now - node.second.last >= Timing::kNodeRememberedFor;
  });
}

absl::Time UnmatchedNodes::Newest(absl::Time now) const {
  const std::lock_guard lock(mutex_);
  absl::Time newest = absl::InfinitePast();
  for (const auto& [name, seen] : nodes_) {
    if (now - seen.last < Timing::kNodeRememberedFor) newest = std::max(newest, seen.first);
  }
  return newest;
}

}  // namespace provider
