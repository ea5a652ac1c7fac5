// Which members of a family a report sums up, instead of giving each its lines. Not thread-safe.
#pragma once

#include <map>
#include <string>

#include "provider/inspect/report.h"

namespace provider {

class Folding {
 public:
  explicit Folding(Detail detail) : detail_(detail) {}

  // Once for each pool that might be folded. The family is empty for a pool that has none.
  void Count(const std::string& family) { ++members_[family]; }
  bool Folds(const std::string& family) const {
    return detail_ == Detail::kFolded && !family.empty() && members_.contains(family) &&
           members_.at(family) > kMostUnfolded;
  }

 private:
  static constexpr int kMostUnfolded = 4;

  const Detail detail_;
  std::map<std::string, int> members_;
};

}  // namespace provider
