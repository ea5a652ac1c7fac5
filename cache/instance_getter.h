// What machines were launched with, from a ListInstances that the pools of a compartment share. It
// can have many pages, so it runs in the background. Thread-safe.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "ocisdk/services/compute.h"

namespace cache {

class InstanceGetter {
 public:
  struct Answer {
    std::optional<ocisdk::Instance> instance;
    // A listing that may have it is under way.
    bool pending = false;
  };

  InstanceGetter(const ocisdk::ComputeClient& compute, const base::Clock& clock)
      : compute_(compute), clock_(clock) {}

  // Lists the compartment if the last listing lacks the instance, and waits up to two seconds.
  Answer Get(const ocisdk::CompartmentId& compartment, const ocisdk::InstanceId& id);
  bool IsListing(const ocisdk::CompartmentId& compartment) const;

 private:
  struct Instances {
    // Without ids: a pool's machines are mostly alike.
    std::set<ocisdk::Instance> distinct;
    // In order of their ids' 64-bit hashes, which take a tenth of the room. They point into
    // `distinct`.
    std::vector<std::pair<size_t, const ocisdk::Instance*>> by_id;

    std::optional<ocisdk::Instance> Find(const ocisdk::InstanceId& id) const;
  };

  struct Listing {
    Instances instances;
    bool running = false;
    absl::Time awaited_until;
    absl::Time ended = absl::InfinitePast();
    std::jthread thread;
  };

  void List(const ocisdk::CompartmentId& compartment, Listing& listing);

  const ocisdk::ComputeClient& compute_;
  const base::Clock& clock_;
  mutable base::Mutex mutex_;
  base::CondVar progress_;
  // Last, so that the threads end before anything that they use.
  std::map<ocisdk::CompartmentId, Listing> listings_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace cache
