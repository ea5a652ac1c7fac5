// Keeps the menu up to date, and makes groups of the members that the pending pods and the
// replacements call for. It works between the autoscaler's loops. Not thread-safe.
#pragma once

#include "provider/fleet/fleet.h"
#include "provider/sizing/batching.h"
#include "provider/sizing/short_list.h"

namespace provider {

// Makes the menu anew, for the offering book.
void PublishMenu(const LadderFacts& ladders, Fleet& fleet);

class ShortLister {
 public:
  // `cluster` is null without Kubernetes access. The arguments must outlive it.
  ShortLister(const Cluster* cluster, Fleet& fleet, const base::Clock& clock)
      : cluster_(cluster), fleet_(fleet), clock_(clock) {}

  // Returns how long it can rest, unless the pods change or a loop begins.
  absl::Duration Step();

 private:
  void UpdateMenu(const LadderFacts& ladders);
  // False if the pods cannot be read.
  bool UpdateGrowths(const Config& config);

  const Cluster* const cluster_;
  Fleet& fleet_;
  const base::Clock& clock_;
  // What the menu was made from.
  LadderFacts published_;
  absl::Time next_menu_ = absl::InfinitePast();
  // The pods as they were last looked at, and those of them that the growths were planned for.
  std::weak_ptr<const Objects<Pod>> pods_;
  Objects<Pod> pending_;
  bool pending_changed_ = false;
  // The snapshot's.
  int64_t version_ = -1;
  absl::Time planned_ = absl::InfinitePast();
  absl::Duration planning_took_;
  std::vector<PlannedGrowth> growths_;
  Batching batching_;
  ShortList list_;
};

}  // namespace provider
