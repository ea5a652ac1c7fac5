// A name with a type of its own, so that ids of different things cannot be swapped. Value type.
#pragma once

#include <compare>
#include <ostream>
#include <string>

#include "absl/hash/hash.h"
#include "absl/strings/string_view.h"
#include "base/boxed.h"

namespace base {

// Copies share their text: an id may be long, and be kept in several places.
template <typename Tag>
class Id {
 public:
  // The hash and the equality of a hash table in which an id can also be found by its text.
  struct ByText {
    using is_transparent = void;
    static absl::string_view TextOf(absl::string_view text) { return text; }
    static absl::string_view TextOf(const Id& id) { return id.str(); }
    size_t operator()(const auto& id) const noexcept { return absl::HashOf(TextOf(id)); }
    bool operator()(const auto& a, const auto& b) const { return TextOf(a) == TextOf(b); }
  };

  Id() = default;
  explicit Id(absl::string_view value) : value_(std::string(value)) {}

  const std::string& str() const { return value_ ? *value_ : kNone; }
  bool empty() const { return str().empty(); }

  friend bool operator==(const Id& a, const Id& b) {
    return a.value_.get() == b.value_.get() || a.str() == b.str();
  }
  friend std::strong_ordering operator<=>(const Id& a, const Id& b) { return a.str() <=> b.str(); }
  friend std::ostream& operator<<(std::ostream& out, const Id& id) { return out << id.str(); }

 private:
  static inline const std::string kNone;
  Boxed<std::string> value_;
};

}  // namespace base
