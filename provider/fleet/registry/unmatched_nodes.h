// What Nodes say about machines that they were not matched to. All of it is only ever a reason to
// spare a machine, and lapses once the autoscaler no longer asks about the Node. Not thread-safe.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "provider/model/group_id.h"

namespace provider {

class UnmatchedNodes {
 public:
  // A Node that matches nothing may be on any machine that is older than it.
  void NoteUnmatched(absl::string_view node, bool self_managed, absl::Time now);
  void NoteMatched(absl::string_view node);
  bool AnyAppearedAfter(absl::Time time, bool count_self_managed, absl::Time now) const;

  // A Node may be on any machine of the group.
  void NoteSuspected(const GroupId& group, absl::Time now) { suspected_[group] = now; }
  bool IsSuspected(const GroupId& group, absl::Time now) const;

  // A Node may be on any machine that has its host name, whatever else it claims.
  void NoteHostName(absl::string_view lower_case_name, absl::Time now);
  bool HasHostName(absl::string_view lower_case_name, absl::Time now) const;

  // Frees what has lapsed.
  void Sweep(absl::Time now);

 private:
  struct Seen {
    absl::Time last;
    bool self_managed;
  };
  // By when each Node was first seen.
  using Spans = std::multimap<absl::Time, Seen>;

  // Names are kept as hashes, which bounds their memory. A collision spares one machine too many.
  std::unordered_map<size_t, Spans::iterator> unmatched_;
  Spans spans_;
  std::map<GroupId, absl::Time> suspected_;
  std::unordered_map<size_t, absl::Time> host_names_;
  // When a Node last found no room here. It then counts for every machine.
  absl::Time overflowed_ = absl::InfinitePast();
};

}  // namespace provider
