#include "cache/instance_getter.h"

#include <algorithm>

#include "base/thread.h"

namespace cache {
namespace {

// Enough for a small compartment. The start, and the asking pool's writes, wait this long.
constexpr absl::Duration kListingAwaitedFor = absl::Seconds(2);
constexpr absl::Duration kLongestListing = absl::Minutes(5);
constexpr absl::Duration kPauseBetweenListings = absl::Minutes(1);

}  // namespace

InstanceGetter::Answer InstanceGetter::Get(const ocisdk::CompartmentId& compartment,
                                           const ocisdk::InstanceId& id) {
  const base::MutexLock lock(mutex_);
  Listing& listing = listings_[compartment];
  const auto find = [&] {
    const auto at = std::ranges::lower_bound(listing.instances, id, {}, &ocisdk::Instance::id);
    return at != listing.instances.end() && at->id == id ? std::optional(*at) : std::nullopt;
  };
  if (auto instance = find()) return {std::move(instance)};
  if (!listing.running && clock_.Now() - listing.ended >= kPauseBetweenListings) {
    auto thread = base::StartThread([this, compartment, &listing] { List(compartment, listing); });
    if (!thread.ok()) return {};
    listing.thread = *std::move(thread);
    listing.running = true;
    listing.awaited_until = clock_.Now() + kListingAwaitedFor;
  }
  while (listing.running && clock_.Now() < listing.awaited_until)
    progress_.WaitFor(mutex_, listing.awaited_until - clock_.Now());
  return {find(), listing.running};
}

bool InstanceGetter::IsListing(const ocisdk::CompartmentId& compartment) const {
  const base::MutexLock lock(mutex_);
  const auto found = listings_.find(compartment);
  return found != listings_.end() && found->second.running;
}

void InstanceGetter::List(const ocisdk::CompartmentId& compartment, Listing& listing) {
  auto instances = compute_.ListInstances(compartment, {clock_.Now() + kLongestListing});
  if (instances.ok()) std::ranges::sort(*instances, {}, &ocisdk::Instance::id);
  const base::MutexLock lock(mutex_);
  if (instances.ok()) listing.instances = *std::move(instances);
  listing.running = false;
  listing.ended = clock_.Now();
  progress_.NotifyAll();
}

}  // namespace cache
