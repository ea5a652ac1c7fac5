// Gets a member its pool, and never a second one. Every process derives the same series of retry
// tokens from the member's plan, and passes to the next only when OCI says that a token's pool
// failed or is gone. So a lost reply, a restart and another replica all arrive at the same pool,
// even before a listing shows it. The calls to OCI are passed in. Not thread-safe.
#pragma once

#include <string>

#include "provider/model/observation.h"
#include "provider/model/outcome.h"

namespace provider {

struct CreationProgress {
  // Set once it can be read.
  PoolId pool;
  // The creation failed, or its pool has been deleted since.
  bool over = false;
  // Why it failed, if that was only just now.
  std::optional<LaunchError> failure;
};

class CreationCalls {
 public:
  virtual ~CreationCalls() = default;

  // By its tags. Empty if none is listed.
  virtual absl::StatusOr<PoolId> Find() = 0;
  virtual absl::StatusOr<ocisdk::WorkRequestId> Create(const std::string& retry_token) = 0;
  virtual absl::StatusOr<CreationProgress> Follow(const ocisdk::WorkRequestId& work) = 0;
};

// For a resize that was not sent, because of this failure of another call.
Outcome NotSent(const absl::Status& why);

class Creation {
 public:
  // `key` is the same in every process, and differs between plans. At most 50 characters.
  explicit Creation(std::string key) : key_(std::move(key)) {}

  // Goes as far as it can without waiting. The outcome is "busy" or "throttled" if it is to be
  // called again, "refused" if the creation has failed, and "applied" once there is a pool.
  Outcome Advance(CreationCalls& calls);
  const PoolId& pool() const { return pool_; }
  // OCI has accepted it, and has not said how it ended.
  bool pending() const { return !work_.empty() && pool_.empty(); }

 private:
  // Empty if the token turned out to be used up.
  std::optional<Outcome> TryToken(CreationCalls& calls);

  const std::string key_;
  int attempt_ = 0;
  ocisdk::WorkRequestId work_;
  PoolId pool_;
};

}  // namespace provider
