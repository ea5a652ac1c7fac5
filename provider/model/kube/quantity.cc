#include "provider/model/kube/quantity.h"

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace provider {
namespace {

constexpr std::pair<const char*, double> kSuffixes[] = {
    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50},
    {"n", 1e-9},    {"u", 1e-6},    {"m", 1e-3},    {"k", 1e3},     {"M", 1e6},
    {"G", 1e9},     {"T", 1e12},    {"P", 1e15}};

}  // namespace

absl::StatusOr<Quantity> Quantity::Parse(absl::string_view text) {
  absl::string_view digits = text;
  double scale = 1;
  for (const auto& [suffix, factor] : kSuffixes) {
    if (!absl::ConsumeSuffix(&digits, suffix)) continue;
    scale = factor;
    break;
  }
  double number = 0;
  if (digits.find_first_not_of("0123456789.eE+-") != absl::string_view::npos ||
      !absl::SimpleAtod(digits, &number) || !(number >= 0)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "\"", base::Printable(text, 60), "\" is not a quantity such as 2, 500m or 100Gi"));
  }
  if (number * scale > 0x1p50)
    return absl::InvalidArgumentError(
        absl::StrCat("\"", base::Printable(text, 60), "\" is over the limit of 1Pi"));
  double whole = 0;
  const double fraction = std::modf(number * scale, &whole);
  return Quantity(static_cast<int64_t>(whole) * 1000 + std::llround(fraction * 1000));
}

std::string Quantity::Format(absl::string_view resource) const {
  if (milli_ % 1000 != 0) return absl::StrCat(milli_, "m");
  int64_t amount = units();
  const char* suffix = "";
  if (resource == "memory" || resource == "ephemeral-storage" ||
      absl::StartsWith(resource, "hugepages-")) {
    for (const char* larger : {"Ki", "Mi", "Gi"}) {
      if (amount == 0 || amount % 1024 != 0) break;
      amount /= 1024;
      suffix = larger;
    }
  }
  return absl::StrCat(amount, suffix);
}

}  // namespace provider
