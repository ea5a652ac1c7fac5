// How a call to OCI ended, in the terms that a node group decides by. Value type.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace provider {

struct Outcome {
  enum class Kind {
    kApplied,
    // Not done, because the pool is in the middle of something else.
    kBusy,
    // Not done, because of too many requests.
    kThrottled,
    // Not done, because the pool has changed since it was read.
    kStale,
    // Not done, and asking again will not help.
    kRefused,
    // No whole reply came, or a server error did. It may have been done.
    kUnknown,
  };

  // Asking again later may well work.
  bool transient() const { return kind != Kind::kApplied && kind != Kind::kRefused; }

  Kind kind = Kind::kApplied;
  // For people to read. OK if it was applied.
  absl::Status status;
  // OCI's own, if it answered.
  std::string code;
  std::string request_id;
  // When it was applied, on OCI's clock.
  absl::Time server_time;
};

}  // namespace provider
