// Makes the expander's decisions, logs each, and keeps the last few. Thread-safe.
#pragma once

#include <deque>
#include <vector>

#include "provider/fleet/planner.h"
#include "provider/offerings/choice.h"

namespace provider {

struct Decision {
  // On the wall clock.
  absl::Time time;
  // The best of them, best first.
  std::vector<RankedOption> options;
  // How many more there were.
  int omitted = 0;
};

struct ExpanderStatus {
  int64_t requests = 0;
  int64_t refusals = 0;
  // The last pool that was grown for pods was chosen without us.
  bool bypassed = false;
  // Oldest first.
  std::deque<Decision> decisions;
};

class Expander {
 public:
  static constexpr size_t kDecisionsKept = 20;
  static constexpr size_t kOptionsKept = 100;

  // The references must outlive it.
  Expander(Planner& planner, const base::Clock& clock) : planner_(planner), clock_(clock) {}

  // Empty only if `options` is.
  std::vector<GroupId> Choose(std::vector<ScaleUpOption> options);
  // A request could not be read.
  void OnRefusal(const absl::Status& why);

  // Before the autoscaler grows the group. It passes over an expander that it cannot reach, and
  // says nothing.
  void OnGrowth(const GroupId& group);

  ExpanderStatus Status() const;

 private:
  Planner& planner_;
  const base::Clock& clock_;

  mutable base::Mutex mutex_;
  int64_t asked_in_loop_ ABSL_GUARDED_BY(mutex_) = -1;
  ExpanderStatus status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
