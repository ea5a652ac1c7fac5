// Which pools with Dynamic Resource Allocation need a stand-in, and which are waking: they have
// grown from zero, and no driver has published a machine's devices yet. Meanwhile the claim looks
// unhelped to the autoscaler, which would buy another node and remove the first as idle. Time is
// passed in. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/backoff.h"
#include "provider/model/group_view.h"

namespace provider {

// Every stand-in of that group has a name that begins so.
std::string StandInPrefixOf(const GroupId& group);
// Empty unless the group has that stack, has no machine and may grow.
std::optional<StandIn> StandInFor(const GroupView& group, const FamilySizes& families);

class Wakes {
 public:
  // After either of these the other pools may grow again.
  static constexpr absl::Duration kLongestWake = absl::Minutes(45);
  static constexpr absl::Duration kLongestDriverStart = absl::Minutes(15);

  // Once for each loop of the autoscaler. `seen` are machines whose devices have been seen. For
  // a pool that is waking they count from the next loop, by when the autoscaler has seen them too.
  void Step(const GroupViews& groups, const std::set<InstanceId>& seen, absl::Time now);

  // While any pool wakes, none with this stack grows, and that one keeps its running machines.
  SizeRange Restrain(const GroupView& group, SizeRange limits) const;
  // Those whose machines' devices are to be looked for, also after the wait has ended.
  GroupViews Awaited() const;
  // The ids of those that were waited for in vain, and still have no devices.
  std::vector<std::string> Overdue() const;

 private:
  struct Wake {
    std::shared_ptr<const GroupView> group;
    absl::Time deadline;
    bool overdue = false;
    // When the first of its machines was known to have devices.
    absl::Time first_published = absl::InfiniteFuture();
  };

  Wake Follow(const std::shared_ptr<const GroupView>& group, Wake wake, bool published,
              absl::Time now);

  std::map<GroupId, Wake> wakes_;
  // Of pools whose driver never came. The same claim would wake each again and again.
  std::map<GroupId, base::Backoff> rests_;
  absl::Time last_step_;
  std::set<InstanceId> published_;
};

}  // namespace provider
