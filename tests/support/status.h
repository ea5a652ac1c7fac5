// Helpers for tests of functions that return absl::Status or absl::StatusOr.
#pragma once

#include <gmock/gmock.h>

#include <stdexcept>

#include "absl/status/statusor.h"

namespace testing_support {

// The value, or an exception that fails the test with the status.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// For matching against: "CODE: message", or "OK".
inline std::string Text(const absl::Status& status) {
  if (status.ok()) return "OK";
  return absl::StatusCodeToString(status.code()) + ": " + std::string(status.message());
}

template <typename T>
std::string Text(const absl::StatusOr<T>& result) {
  return Text(result.status());
}

}  // namespace testing_support
