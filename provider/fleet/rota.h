// Takes turns at reading a changing set of things: each once per interval, the longest unread
// first, and remembers how each read went. Not thread-safe.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

namespace provider {

template <typename Key>
class Rota {
 public:
  explicit Rota(absl::Duration interval) : interval_(interval) {}

  // Forgets whatever is no longer wanted.
  std::vector<Key> Due(const std::set<Key>& wanted, absl::Time now) {
    std::erase_if(reads_, [&](const auto& read) { return !wanted.contains(read.first); });
    std::vector<Key> due;
    for (const Key& key : wanted) {
      if (now - reads_[key].time >= interval_) due.push_back(key);
    }
    std::ranges::sort(due, {}, [&](const Key& key) { return std::tie(reads_.at(key).time, key); });
    return due;
  }

  void Done(const Key& key, const absl::Status& outcome, absl::Time now) {
    reads_[key] = {now, outcome};
  }

  // The first failure, and how many more there are. Empty if there is none.
  std::string Failures() const {
    std::string first;
    int count = 0;
    for (const auto& [key, read] : reads_) {
      if (!read.outcome.ok() && count++ == 0) first = std::string(read.outcome.message());
    }
    return count > 1 ? absl::StrCat(first, " (and ", count - 1, " more)") : first;
  }

 private:
  struct Read {
    absl::Time time = absl::InfinitePast();
    absl::Status outcome;
  };

  const absl::Duration interval_;
  std::map<Key, Read> reads_;
};

}  // namespace provider
