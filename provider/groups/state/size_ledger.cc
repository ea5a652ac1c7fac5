#include "provider/groups/state/size_ledger.h"

namespace provider {

void SizeLedger::Wrote(int from, int to, absl::Time now) {
  behind_ = true;
  last_write_ = now;
  if (size_ != from) {
    unsure_until_ = now + timing_.read_lag;
    return;
  }
  replaced_[from] = now + timing_.write_lag();
  size_ = to;
}

void SizeLedger::StillQueued(absl::Time now) {
  if (!behind_) return;
  for (auto& [size, until] : replaced_) until = now + timing_.write_lag();
}

void SizeLedger::Left(int size, absl::Time now) { replaced_[size] = now + timing_.read_lag; }

bool SizeLedger::Read(int size, absl::Time now) {
  std::erase_if(replaced_, [&](const auto& entry) { return entry.second <= now; });
  const bool seen_before = replaced_.contains(size);
  if (size == size_ && !seen_before) {
    // The write has arrived, so only disagreement between reads is left to wait out.
    for (auto& [old_size, until] : replaced_) until = std::min(until, now + timing_.read_lag);
  }
  const bool stale = size != size_ && seen_before;
  // Someone else's size may be from before our last write, or after it.
  if (size != size_ && !stale) unsure_until_ = last_write_ + timing_.read_lag;
  behind_ = stale || now < unsure_until_;
  if (size == size_ || stale) return false;
  size_ = size;
  return true;
}

void SizeLedger::Removed(const InstanceId& id, absl::Time now) {
  last_removed_ = id;
  removal_unproven_until_ = now + timing_.read_lag;
}

void SizeLedger::ReadMachines(const std::vector<Machine>& machines) {
  int live = 0;
  for (const Machine& machine : machines) {
    if (!IsLive(machine.state)) continue;
    if (machine.id == last_removed_) return;
    ++live;
  }
  if (live >= size_) removal_unproven_until_ = absl::InfinitePast();
}

}  // namespace provider
