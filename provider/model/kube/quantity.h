// An amount of a Kubernetes resource, to a thousandth. Value type.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace provider {

class Quantity {
 public:
  constexpr Quantity() = default;
  static constexpr Quantity Milli(int64_t milli) { return Quantity(milli); }
  static constexpr Quantity Units(int64_t units) { return Quantity(units * 1000); }
  static constexpr Quantity Kibi(int64_t kibi) { return Units(kibi * 1024); }
  static constexpr Quantity Mebi(int64_t mebi) { return Kibi(mebi * 1024); }
  // Kubernetes' spellings, such as "500m", "1.5Gi" or "2e3", from 0 to 1Pi.
  static absl::StatusOr<Quantity> Parse(absl::string_view text);

  int64_t milli() const { return milli_; }
  int64_t units() const { return milli_ / 1000; }
  double value() const { return static_cast<double>(milli_) / 1000; }
  // `resource` decides whether binary suffixes are used.
  std::string Format(absl::string_view resource) const;

  // Stops at four times the largest that can be parsed, so that no sum overflows.
  Quantity operator+(Quantity other) const {
    return Quantity(milli_ + std::min(other.milli_, (int64_t{4000} << 50) - milli_));
  }
  // Never below zero.
  Quantity operator-(Quantity other) const {
    return Quantity(std::max<int64_t>(0, milli_ - other.milli_));
  }
  friend auto operator<=>(Quantity, Quantity) = default;

 private:
  constexpr explicit Quantity(int64_t milli) : milli_(milli) {}
  int64_t milli_ = 0;
};

using Resources = std::map<std::string, Quantity>;

// Zero if it is absent.
inline Quantity AmountOf(const Resources& resources, const std::string& name) {
  const auto found = resources.find(name);
  return found == resources.end() ? Quantity() : found->second;
}

inline void AddTo(Resources& sum, const Resources& more) {
  for (const auto& [name, amount] : more) sum[name] = sum[name] + amount;
}

// For what the API server has accepted. An amount that is beyond us counts as zero.
template <typename Map>
Resources ParseAmounts(const Map& texts) {
  Resources amounts;
  for (const auto& [name, text] : texts) amounts[name] = Quantity::Parse(text).value_or(Quantity());
  return amounts;
}

}  // namespace provider
