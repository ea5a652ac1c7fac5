#include "provider/config/limits.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "provider/model/kube/quantity.h"

namespace provider {
namespace {

double ReadMemoryGb(const Yaml& yaml) {
  if (!yaml.present()) return kUnbounded;
  std::string text = yaml.Word();
  std::erase(text, ' ');
  // OCI's GB are GiB.
  if (text.ends_with("GB") || text.ends_with("TB")) text.back() = 'i';
  const absl::StatusOr<Quantity> bytes = Quantity::Parse(absl::StripSuffix(text, "B"));
  const double gb = bytes.ok() ? bytes->value() / 0x1p30 : -1;
  yaml.Require(gb == 0 || gb >= 1, "expected an amount with its unit, such as 512Gi or 2Ti");
  return gb;
}

}  // namespace

Usage ReadLimits(const Yaml& yaml) {
  yaml.Only({"cpu", "memory", "gpus", "pricePerHour"});
  return {yaml["cpu"].Number().value_or(kUnbounded), ReadMemoryGb(yaml["memory"]),
          yaml["gpus"].Number().value_or(kUnbounded),
          yaml["pricePerHour"].Number().value_or(kUnbounded)};
}

}  // namespace provider
