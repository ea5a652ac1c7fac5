#include "provider/fleet/registry/unmatched_nodes.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "provider/groups/timing.h"

namespace provider {
namespace {

constexpr size_t kMaxNames = 500'000;

size_t HashOf(absl::string_view name) { return absl::Hash<absl::string_view>()(name); }

}  // namespace

void UnmatchedNodes::NoteUnmatched(absl::string_view node, bool self_managed, absl::Time now) {
  if (const auto known = unmatched_.find(HashOf(node)); known != unmatched_.end()) {
    known->second->second = {now, self_managed};
  } else if (unmatched_.size() < kMaxNames) {
    unmatched_.emplace(HashOf(node), spans_.emplace(now, Seen{now, self_managed}));
  } else {
    overflowed_ = now;
  }
}

void UnmatchedNodes::NoteMatched(absl::string_view node) {
  if (const auto known = unmatched_.extract(HashOf(node))) spans_.erase(known.mapped());
}

bool UnmatchedNodes::AnyAppearedAfter(absl::Time time, bool count_self_managed,
                                      absl::Time now) const {
  const auto counts = [&](const auto& span) {
    return Timing::NodeIsRecent(span.second.last, now) &&
           (count_self_managed || !span.second.self_managed);
  };
  return std::any_of(spans_.upper_bound(time), spans_.end(), counts) ||
         Timing::NodeIsRecent(overflowed_, now);
}

bool UnmatchedNodes::IsSuspected(const GroupId& group, absl::Time now) const {
  const auto found = suspected_.find(group);
  return found != suspected_.end() && Timing::NodeIsRecent(found->second, now);
}

void UnmatchedNodes::NoteHostName(absl::string_view lower_case_name, absl::Time now) {
  if (lower_case_name.empty()) return;
  (host_names_.size() < kMaxNames ? host_names_[HashOf(lower_case_name)] : overflowed_) = now;
}

bool UnmatchedNodes::HasHostName(absl::string_view lower_case_name, absl::Time now) const {
  const auto found = host_names_.find(HashOf(lower_case_name));
  return (found != host_names_.end() && Timing::NodeIsRecent(found->second, now)) ||
         Timing::NodeIsRecent(overflowed_, now);
}

void UnmatchedNodes::Sweep(absl::Time now) {
  const auto lapsed = [&](const auto& entry) { return !Timing::NodeIsRecent(entry.second, now); };
  const auto ended = [&](const auto& span) { return !Timing::NodeIsRecent(span.second.last, now); };
  std::erase_if(unmatched_, [&](const auto& entry) { return ended(*entry.second); });
  std::erase_if(spans_, ended);
  std::erase_if(suspected_, lapsed);
  std::erase_if(host_names_, lapsed);
}

}  // namespace provider
