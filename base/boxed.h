// An optional value that is kept on the heap, for a large one that is mostly absent. Copies share
// it. Value type.
#pragma once

#include <memory>
#include <utility>

namespace base {

template <typename T>
class Boxed {
 public:
  Boxed() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): as std::optional's.
  Boxed(T value) : value_(std::make_shared<const T>(std::move(value))) {}

  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

  friend bool operator==(const Boxed& a, const Boxed& b) { return a && b ? *a == *b : !a && !b; }

 private:
  std::shared_ptr<const T> value_;
};

}  // namespace base
