#include "cache/instance_getter.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "base/thread.h"

namespace cache {
namespace {

// Enough for a small compartment. The start, and the asking pool's writes, wait this long.
constexpr absl::Duration kListingAwaitedFor = absl::Seconds(2);
constexpr absl::Duration kLongestListing = absl::Minutes(5);
constexpr absl::Duration kPauseBetweenListings = absl::Minutes(1);

}  // namespace

std::optional<ocisdk::Instance> InstanceGetter::Instances::Find(
    const ocisdk::InstanceId& id) const {
  const size_t hash = absl::HashOf(id.str());
  const auto at = std::ranges::lower_bound(by_id, hash, {}, &decltype(by_id)::value_type::first);
  if (at == by_id.end() || at->first != hash) return std::nullopt;
  ocisdk::Instance instance = *at->second;
  instance.id = id;
  return instance;
}

InstanceGetter::Answer InstanceGetter::Get(const ocisdk::CompartmentId& compartment,
                                           const ocisdk::InstanceId& id) {
  const base::MutexLock lock(mutex_);
  Listing& listing = listings_[compartment];
  if (auto instance = listing.instances.Find(id)) return {std::move(instance)};
  if (!listing.running && clock_.Now() - listing.ended >= kPauseBetweenListings) {
    auto thread = base::StartThread([this, compartment, &listing] { List(compartment, listing); });
    if (!thread.ok()) return {};
    listing.thread = *std::move(thread);
    listing.running = true;
    listing.awaited_until = clock_.Now() + kListingAwaitedFor;
  }
  while (listing.running && clock_.Now() < listing.awaited_until)
    progress_.WaitFor(mutex_, listing.awaited_until - clock_.Now());
  return {listing.instances.Find(id), listing.running};
}

bool InstanceGetter::IsListing(const ocisdk::CompartmentId& compartment) const {
  const base::MutexLock lock(mutex_);
  const auto found = listings_.find(compartment);
  return found != listings_.end() && found->second.running;
}

void InstanceGetter::List(const ocisdk::CompartmentId& compartment, Listing& listing) {
  Instances instances;
  const absl::Status status = compute_.ListInstances(
      compartment, {clock_.Now() + kLongestListing}, [&](ocisdk::Instance instance) {
        const size_t hash = absl::HashOf(std::exchange(instance.id, {}).str());
        instances.by_id.emplace_back(hash, &*instances.distinct.insert(std::move(instance)).first);
      });
  std::ranges::sort(instances.by_id, {}, &decltype(instances.by_id)::value_type::first);
  const base::MutexLock lock(mutex_);
  if (status.ok()) listing.instances = std::move(instances);
  listing.running = false;
  listing.ended = clock_.Now();
  progress_.NotifyAll();
}

}  // namespace cache
