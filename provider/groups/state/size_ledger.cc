#include "provider/groups/state/size_ledger.h"

namespace provider {

void SizeLedger::Wrote(int size, absl::Time now) {
  replaced_[size_] = now + timing_.write_lag();
  size_ = size;
  behind_ = true;
}

void SizeLedger::Left(int size, absl::Time now) { replaced_[size] = now + timing_.read_lag; }

bool SizeLedger::Read(int size, absl::Time now) {
  std::erase_if(replaced_, [&](const auto& entry) { return entry.second <= now; });
  const bool seen_before = replaced_.contains(size);
  if (size == size_ && !seen_before) {
    // The write has arrived, so only disagreement between reads is left to wait out.
    for (auto& [old_size, until] : replaced_) until = std::min(until, now + timing_.read_lag);
  }
  behind_ = size != size_ && seen_before;
  if (size == size_ || behind_) return false;
  size_ = size;
  return true;
}

}  // namespace provider
