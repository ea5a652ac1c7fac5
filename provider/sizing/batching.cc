#include "provider/sizing/batching.h"

namespace provider {

void Batching::OnPending(const Objects<Pod>& pending, absl::Time now) {
  const std::set<std::string> before = std::exchange(known_, {});
  for (const auto& pod : pending) {
    if (!before.contains(*known_.insert(pod->key()).first)) last_arrival_ = now;
  }
}

bool Batching::Holds(bool wanted, absl::Time now) {
  wanted_since_ = wanted ? std::min(wanted_since_, now) : absl::InfiniteFuture();
  return wanted && now - last_arrival_ < kQuiet && now - wanted_since_ < kLongest;
}

}  // namespace provider
