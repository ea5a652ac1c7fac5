// The places between a pool's machines and its target, and the launch failures that they carry.
// The autoscaler sees each as an instance that is being created, with an id of its own.
// Not thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "provider/groups/timing.h"
#include "provider/model/group_id.h"
#include "provider/model/observation.h"
#include "provider/model/view.h"

namespace provider {

// A launch error, which belongs to the slots that were open at `time` on OCI's clock.
struct SlotError {
  bool Covers(const Slot& slot) const {
    return slot.opened && *slot.opened - Timing::kClockError <= time;
  }

  LaunchError error;
  absl::Time time;
};

// The group that a slot's id names. Empty if `id` is not a slot's.
std::optional<GroupId> GroupOfSlot(absl::string_view id);

class Slots {
 public:
  // `run` differs between processes, so that an id is never used twice.
  Slots(const GroupId& group, absl::string_view run, const Timing& timing);

  // For a growth that is owed.
  void Add(int count, std::optional<DeliveryId> delivery = std::nullopt);
  // Gives it the newest `count` slots that are of no other.
  void Assign(int count, DeliveryId delivery);
  // OCI took a growth of `count`.
  void Open(int count, absl::Time opened);
  // Makes the list `count` long, of which at most `owed` are unopened. New ones open at `opened`.
  void Fit(int count, int owed, absl::Time opened);

  // A lost slot stands for a growth that the autoscaler was told OK of and that OCI never took. It
  // is in the target and not in OCI's size, so giving it up takes no write.
  void AddLost(int count, const LaunchError& error, absl::Time now);
  void ExpireLost(absl::Time now);

  // Both take slots off the list, and return those that are not lost. The second prefers failed
  // ones.
  std::vector<Slot> Take(const std::set<std::string>& ids);
  std::vector<Slot> TakeAtMost(int64_t count);
  void PutBack(std::vector<Slot> slots);

  // From another group, under ids of this one's.
  void TakeOver(const Slots& last);
  void TakeOverLost(const Slots& last);

  // Gives a poll's failures to the slots that they belong to, and returns how they apply.
  std::vector<SlotError> OnFailures(const std::vector<LaunchFailure>& failures, absl::Time now);
  // OCI has no place left to fill, so the failures seen so far are over, though lagging reads may
  // go on showing them.
  void OnPoolFull(absl::Time now);

  // Without the lost ones.
  const std::vector<Slot>& all() const { return slots_; }
  int lost() const { return static_cast<int>(lost_.size()); }
  std::vector<Slot> WithLost() const;

 private:
  struct Lost {
    Slot slot;
    absl::Time until;
  };

  Slot Make(std::optional<absl::Time> opened);
  template <typename Matches>
  void MoveOut(Matches matches, std::vector<Slot>& taken);

  std::string prefix_;
  Timing timing_;
  int64_t serial_ = 0;
  std::vector<Slot> slots_;
  std::vector<Lost> lost_;
  // By id. Each that is over is remembered until the time given.
  std::set<std::string> current_failures_;
  std::map<std::string, absl::Time> past_failures_;
};

}  // namespace provider
