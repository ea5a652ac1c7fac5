// An optional, constant value on the heap, which copies share. It takes one word, where a
// std::shared_ptr takes two: each machine, Node and pod holds many. Value type.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <utility>

namespace base {

template <typename T>
class Boxed {
 public:
  Boxed() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): as std::optional's.
  Boxed(T value) : box_(new Box(std::move(value))) {}

  explicit operator bool() const { return box_ != nullptr; }
  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }
  // Null if it is empty. The same for all copies.
  const T* get() const { return box_ ? &box_->value : nullptr; }
  // It has a value, and no copy.
  bool unique() const { return box_ && box_->use_count() == 1; }

  friend bool operator==(const Boxed& a, const Boxed& b) {
    return a.box_ == b.box_ || (a && b && *a == *b);
  }

 private:
  struct Box : boost::intrusive_ref_counter<Box> {
    explicit Box(T&& own) : value(std::move(own)) {}
    const T value;
  };

  boost::intrusive_ptr<const Box> box_;
};

}  // namespace base
