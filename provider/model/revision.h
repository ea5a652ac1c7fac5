// What a machine was launched with, or what a pool launches: a hash of named fields. It is the same
// in every process, so it can be stamped on a Node. Value type.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace provider {

class Revision {
 public:
  // Unknown.
  Revision() = default;
  static Revision Of(absl::string_view fields);
  // Known only to differ from what the pool launches now.
  static Revision Superseded() { return Revision(kSuperseded); }
  // Unknown unless Format of this version gave the text.
  static Revision Parse(absl::string_view text);

  bool known() const { return hash_ != 0; }
  // Empty unless it is a hash.
  std::string Format() const;

  auto operator<=>(const Revision&) const = default;

 private:
  static constexpr uint64_t kSuperseded = 1;
  explicit Revision(uint64_t hash) : hash_(hash) {}

  uint64_t hash_ = 0;
};

// Nothing is ever retired or replaced for kUnknown.
enum class Likeness { kSame, kDifferent, kUnknown };

inline Likeness Compare(Revision one, Revision other) {
  if (!one.known() || !other.known()) return Likeness::kUnknown;
  return one == other ? Likeness::kSame : Likeness::kDifferent;
}

}  // namespace provider
