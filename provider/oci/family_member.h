// Ties a member's plan to its pool. The listing and the member's own creation may each find a pool,
// and the first to do so wins. Thread-safe.
#pragma once

#include <memory>

#include "base/mutex.h"
#include "provider/families/members.h"

namespace provider {

class FamilyMember {
 public:
  explicit FamilyMember(std::shared_ptr<const MemberSpec> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const MemberSpec> plan() const {
    const base::MutexLock lock(mutex_);
    return plan_;
  }
  // It must be of the same copy.
  void SetPlan(std::shared_ptr<const MemberSpec> plan) {
    const base::MutexLock lock(mutex_);
    plan_ = std::move(plan);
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
  std::shared_ptr<const MemberSpec> plan_ ABSL_GUARDED_BY(mutex_);
  ocisdk::PoolId pool_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace provider
