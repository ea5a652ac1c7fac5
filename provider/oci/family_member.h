// Ties a member's spec to its pool. The listing and the member's own creation may each find a pool,
// and the first to do so wins. Thread-safe.
#pragma once

#include <memory>

#include "base/mutex.h"
#include "provider/families/members.h"

namespace provider {

class FamilyMember {
 public:
  FamilyMember(std::shared_ptr<const MemberSpec> spec, ocisdk::PoolId pool)
      : spec_(std::move(spec)), pool_(std::move(pool)) {}

  std::shared_ptr<const MemberSpec> spec() const {
    const base::MutexLock lock(mutex_);
    return spec_;
  }
  // `spec` must make the same nodes. True if the member must be read again.
  bool Update(std::shared_ptr<const MemberSpec> spec, const ocisdk::PoolId& listed) {
    const base::MutexLock lock(mutex_);
    const bool changed = spec->summary != spec_->summary ||
                         spec->description != spec_->description ||
                         (pool_.empty() && !listed.empty());
    spec_ = std::move(spec);
    if (pool_.empty()) pool_ = listed;
    return changed;
  }

  // Empty until it has one, and then the same for ever.
  ocisdk::PoolId pool() const {
    const base::MutexLock lock(mutex_);
    return pool_;
  }
  void Adopt(const ocisdk::PoolId& pool) {
    const base::MutexLock lock(mutex_);
    if (pool_.empty()) pool_ = pool;
  }

 private:
  mutable base::Mutex mutex_;
  std::shared_ptr<const MemberSpec> spec_ ABSL_GUARDED_BY(mutex_);
  ocisdk::PoolId pool_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
