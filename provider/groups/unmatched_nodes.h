// Self-managed Nodes that match no machine. Any of them may be one of our machines under another
// name, unless it was there before that machine was. Thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace provider {

class UnmatchedNodes {
 public:
  void Note(absl::string_view name, bool matched, absl::Time now);
  // When the newest of those that are still presented first was. The infinite past if none is.
  absl::Time Newest(absl::Time now) const;

 private:
  static constexpr size_t kMaxNodes = 50'000;

  struct Seen {
    absl::Time first;
    absl::Time last;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Seen> nodes_;
  absl::Time swept_ = absl::InfinitePast();
};

}  // namespace provider
