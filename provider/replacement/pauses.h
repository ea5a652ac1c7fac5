// What is left alone after a failure, for twice as long after each further one. Time is passed in.
// Not thread-safe.
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "provider/model/group_view.h"

namespace provider {

template <typename Key>
class Pauses {
 public:
  static constexpr absl::Duration kLongest = absl::Hours(24);

  // Returns the pause.
  absl::Duration Lengthen(const Key& key, absl::Duration first, absl::Time now) {
    std::erase_if(pauses_, [&](const auto& entry) { return now - entry.second.until > kLongest; });
    Pause& pause = pauses_[key];
    pause.length = std::min(kLongest, std::max(first, 2 * pause.length));
    pause.until = now + pause.length;
    return pause.length;
  }
  void Forget(const Key& key) { pauses_.erase(key); }

  // Zero if it is not paused.
  absl::Duration Left(const Key& key, absl::Time now) const {
    const auto found = pauses_.find(key);
    return found == pauses_.end() ? absl::ZeroDuration()
                                  : std::max(absl::ZeroDuration(), found->second.until - now);
  }
  bool Holds(const Key& key, absl::Time now) const { return Left(key, now) > absl::ZeroDuration(); }

 private:
  struct Pause {
    absl::Duration length;
    absl::Time until;
  };
  std::map<Key, Pause> pauses_;
};

struct Setbacks {
  // Apart, since a node that could not be drained must still go when it dies.
  Pauses<InstanceId> nodes;
  Pauses<InstanceId> dead_nodes;
  // Those whose nodes were not drained, and those whose new machines did not come.
  Pauses<GroupId> pools;
  Pauses<GroupId> purchases;
  // By scope, where the autoscaler had to buy a node just after one had gone for a saving.
  Pauses<std::string> savings;
};

}  // namespace provider
