// Keeps each family resolved against its base. The base is read when the listing shows a change,
// and seldom otherwise. Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/poller.h"
#include "provider/families/desired_groups.h"
#include "provider/oci/family_cloud.h"

namespace provider {

class BaseReader {
 public:
  // What decides whether a family's base is read.
  struct Circumstances {
    std::shared_ptr<const Config> config;
    // See FamilyStatus.
    bool to_compare = false;
    // Empty if no listing shows the base.
    std::optional<PoolSummary> listed;
    bool owes_writes = false;
  };
  // Each takes the family's name, and is called with no lock held.
  struct Callbacks {
    std::function<Circumstances(const std::string&)> circumstances;
    // Even if the family cannot be resolved against it.
    std::function<void(const std::string&, const PoolSummary&)> on_base;
    // With the last resolution that worked, which may be null, and the outcome of this one.
    std::function<void(const std::string&, std::shared_ptr<const ResolvedFamily>,
                       const std::optional<absl::Status>&)>
        on_resolution;
  };

  // The references must outlive it, and it the queue's threads. `cloud` may be null only if the
  // settings never have a family.
  BaseReader(FamilyCloud* cloud, base::WorkQueue& queue, const base::Clock& clock,
             Callbacks callbacks);

  // Follows those families and no others.
  void SetFamilies(const Settings& settings);
  void OnListingChanged() { poller_.ReadAllAgain(); }

 private:
  struct Resolution {
    std::shared_ptr<const ResolvedFamily> family;
    // What it holds for. Shapes and images change too, so it expires.
    std::shared_ptr<const Config> config;
    absl::Time expires;
    // When the base was last read, and what the listing showed of it just before.
    absl::Time read;
    std::optional<PoolSummary> listed;
  };

  absl::StatusOr<Resolution> Resolve(const std::string& family,
                                     const base::Polled<Resolution>& last) const;

  FamilyCloud* const cloud_;
  const base::Clock& clock_;
  const Callbacks callbacks_;
  // By the family's name.
  base::Poller<std::string, Resolution> poller_;
};

}  // namespace provider
