#include "provider/groups/size_ledger.h"

#include <algorithm>

namespace provider {

absl::Time SizeLedger::BelievedFrom() const {
  const auto stale = replaced_.find(last_read_);
  return std::max({unsure_until_, removal_unproven_until_,
                   stale == replaced_.end() ? absl::InfinitePast() : stale->second});
}

void SizeLedger::OnAccepted(const Write& write, absl::Time now) {
  NoteRemoval(write, now);
  behind_ = true;
  last_write_ = now;
  if (size_ != write.from) {
    unsure_until_ = now + timing_.read_lag;
    return;
  }
  replaced_[write.from] = now + timing_.write_lag();
  size_ = write.to;
}

void SizeLedger::OnFoundApplied(const Write& write, int before, absl::Time now) {
  NoteRemoval(write, now);
  replaced_[before] = now + timing_.read_lag;
}

void SizeLedger::NoteRemoval(const Write& write, absl::Time now) {
  last_removed_ = write.instance;
  if (write.removes()) removal_unproven_until_ = now + timing_.read_lag;
}

void SizeLedger::OnStillQueued(absl::Time now) {
  if (!behind_) return;
  for (auto& [size, until] : replaced_) until = now + timing_.write_lag();
}

void SizeLedger::ShortenDisbelief(absl::Time now) {
  for (auto& [size, until] : replaced_) until = std::min(until, now + timing_.read_lag);
}

bool SizeLedger::OnSize(int size, absl::Time now) {
  last_read_ = size;
  std::erase_if(replaced_, [&](const auto& entry) { return entry.second <= now; });
  const bool seen_before = replaced_.contains(size);
  if (size == size_ && !seen_before) ShortenDisbelief(now);
  const bool stale = size != size_ && seen_before;
  if (size != size_ && !stale) unsure_until_ = last_write_ + timing_.read_lag;
  behind_ = stale || now < unsure_until_;
  if (size == size_ || stale) return false;
  size_ = size;
  return true;
}

void SizeLedger::OnMachines(const std::vector<Machine>& machines, absl::Time now) {
  if (last_removed_.empty()) return;
  int live = 0;
  for (const Machine& machine : machines) {
    if (!IsLive(machine.state)) continue;
    if (machine.id == last_removed_) return;
    ++live;
  }
  // The size that we expect may never show: someone may have added a machine just before.
  ShortenDisbelief(now);
  if (live >= size_) removal_unproven_until_ = absl::InfinitePast();
}

}  // namespace provider
