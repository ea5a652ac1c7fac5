// The places between a pool's machines and its target. The autoscaler sees each as an instance
// that is being created, with an id of its own. Not thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "provider/pools/observation.h"

namespace provider {

struct Slot {
  std::string id;
  // Since when OCI has been asked to fill it, on OCI's clock. Empty while we still owe the growth.
  std::optional<absl::Time> opened;
  std::optional<LaunchError> error;
};

// The pool that a slot's id names. Empty if `id` is not a slot's.
std::optional<PoolId> PoolOfSlot(absl::string_view id);

class Slots {
 public:
  // `run` differs between processes, so that an id is never used twice.
  Slots(const PoolId& pool, absl::string_view run);

  // A slot with a fresh id, not yet in the list.
  Slot Make(std::optional<absl::Time> opened);
  void Add(Slot slot) { slots_.push_back(std::move(slot)); }
  std::optional<Slot> Take(const std::string& id);

  // OCI took a growth of `count`.
  void Open(int count, absl::Time opened);
  // Makes the list `count` long, of which at most `owed` are unopened. New ones open at `opened`.
  void Fit(int count, int owed, absl::Time opened);
  // Gives the error to each opened slot that was open at `time`.
  void Blame(const LaunchError& error, absl::Time time);

  const std::vector<Slot>& all() const { return slots_; }

 private:
  std::string prefix_;
  int64_t serial_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace provider
