// What is left of a reply from OCI once its call is over. Value types.
#pragma once

#include <optional>
#include <string>

#include "absl/time/time.h"

namespace ocisdk {

struct ApiError {
  int http_status = 0;
  std::string code;
  std::string message;
  std::string request_id;
};

// One request that was sent. A retry or a further page is another.
struct RequestReport {
  std::string operation;
  std::string resource;
  // 0 if no whole reply came.
  int http_status = 0;
  // OCI's clock less ours, as far as the reply's date proves it: it may be more, but not less.
  std::optional<absl::Duration> clock_skew;
};

}  // namespace ocisdk
