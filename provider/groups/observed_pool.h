// What OCI has said of a pool, and what can safely be concluded from reads that lag. Its
// LowestSafeSize is all that stands between a resize and someone's working node. Not thread-safe.
#pragma once

#include <optional>
#include <string>

#include "provider/groups/launch_window.h"
#include "provider/groups/machine_set.h"
#include "provider/groups/size_ledger.h"

namespace provider {

class ObservedPool {
 public:
  explicit ObservedPool(const Timing& timing)
      : ledger_(timing), machines_(timing), launches_(timing) {}

  // A read is taken in these three steps, between which a pending write can be settled.
  // Returns the former size, if it changed and no accepted write explains that.
  std::optional<int> ReadSize(const Observation& observation, absl::Time now);
  MachineSet::Changes ReadMachines(const Observation& observation, absl::Time now);
  void EndRead(const Observation& observation);

  void OnAccepted(const Write& write, absl::Time now);
  // The change from `before` that ReadSize just returned was this write's doing.
  void OnFoundApplied(const Write& write, int before, absl::Time now);
  // Someone else has grown the pool, or OCI may replace a machine that is not surely ours.
  void ExpectOthersMachines() { ours_since_ = absl::InfiniteFuture(); }
  // A shrink has been sent, or none is wanted.
  void OnNoShrinkWaiting() { launches_.OnShrinkDone(); }

  // The least that the size may be set to, by a read that began at that time, without OCI
  // terminating a machine. Never above the present size.
  int LowestSafeSize(absl::Time read_began) const;
  // Before this time LowestSafeSize allows no shrink at all.
  absl::Time ShrinkPossibleFrom() const { return launches_.closes(); }
  // Whether a new size may be computed from the last read.
  bool SizeIsCurrent(absl::Time now) const;
  // A machine that was never listed counts as having left.
  bool HasLeft(const InstanceId& instance) const;

  bool loaded() const { return loaded_; }
  bool gone() const { return phase_ == PoolPhase::kGone; }
  PoolPhase phase() const { return phase_; }
  bool cycling() const { return cycling_; }
  const std::string& etag() const { return etag_; }
  int size() const { return ledger_.size(); }
  // OCI's clock at the last read that has ended.
  absl::Time server_time() const { return server_time_; }
  // Every machine that was first listed after this came of a growth of ours.
  absl::Time ours_since() const { return ours_since_; }
  const SizeLedger& ledger() const { return ledger_; }
  const MachineSet& machines() const { return machines_; }

 private:
  void OnApplied(const Write& write, absl::Time now);

  bool loaded_ = false;
  PoolPhase phase_ = PoolPhase::kSteady;
  bool cycling_ = false;
  std::string etag_;
  bool update_queued_ = false;
  // Below any size, since the pool may have grown just before the first read.
  int size_last_read_ = -1;
  absl::Time server_time_ = absl::InfinitePast();
  absl::Time ours_since_ = absl::InfiniteFuture();
  SizeLedger ledger_;
  MachineSet machines_;
  LaunchWindow launches_;
};

}  // namespace provider
