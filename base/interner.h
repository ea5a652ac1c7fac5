// Keeps one copy of each value that is in use. Not thread-safe, though what it returns may be read
// and dropped on any thread.
#pragma once

#include <set>

#include "base/boxed.h"

namespace base {

template <typename T>
class Interner {
 public:
  Boxed<T> Intern(T value) {
    if (const auto known = values_.find(&value); known != values_.end()) return *known;
    if (values_.size() >= sweep_at_) {
      std::erase_if(values_, [](const auto& one) { return one.unique(); });
      sweep_at_ = values_.size() + values_.size() / 2 + 100;
    }
    return *values_.emplace(std::move(value)).first;
  }

 private:
  struct ByValue {
    using is_transparent = void;
    bool operator()(const auto& a, const auto& b) const { return *a < *b; }
  };

  std::set<Boxed<T>, ByValue> values_;
  // Those that nobody uses are dropped when there are this many.
  size_t sweep_at_ = 0;
};

}  // namespace base
