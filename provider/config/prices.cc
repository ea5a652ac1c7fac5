#include "provider/config/prices.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

constexpr int kDefaultBootVolumeGb = 50;

absl::Status NoPriceFor(absl::string_view what) {
  return absl::FailedPreconditionError(absl::StrCat(
      "no price is known for ", what,
      "; give the pool an hourlyPrice in --config, or add the shape's rates with --catalog"));
}

}  // namespace

absl::StatusOr<double> HourlyPrice(const MachineType& machine, const PriceList& prices) {
  const ocisdk::MachineShape& shape = machine.shape;
  const ShapeRates* rates = ocisdk::FindForShape(prices.shapes, shape.name);
  if (rates == nullptr) {
    const std::string* reason = ocisdk::FindForShape(prices.unpriced, shape.name);
    return NoPriceFor(base::Printable(shape.name) +
                      (reason != nullptr ? " (" + *reason + ")" : ""));
  }
  const double billed = ShareOfCores(machine.baseline);
  const double on_demand = shape.ocpus * billed * rates->ocpu + shape.memory_gb * rates->gb +
                           shape.gpus * rates->gpu + shape.local_disks_gb / 1000 * rates->nvme_tb;
  return on_demand * (machine.preemptible ? prices.preemptible_factor : 1);
}

absl::StatusOr<double> HourlyPrice(const PoolDescription& pool, const PriceList& prices) {
  const std::optional<MachineType> type = pool.Type();
  return type ? HourlyPrice(*type, prices) : NoPriceFor("a mix of shapes or sizes");
}

double BootVolumePrice(const PoolDescription& pool, const PriceList& prices) {
  return pool.boot_volume_gb.value_or(kDefaultBootVolumeGb) * prices.boot_volume_gb_month /
         kHoursPerMonth;
}

Usage UsageOf(const ocisdk::MachineShape& shape, const absl::StatusOr<double>& hourly_price) {
  return {static_cast<double>(shape.vcpus), shape.memory_gb, static_cast<double>(shape.gpus),
          hourly_price.value_or(kUnbounded)};
}

Usage UsageOf(const Resources& amounts, const PodRates& rates) {
  const auto amount = [&](const char* name) { return AmountOf(amounts, name).value(); };
  Usage usage{amount("cpu"), amount("memory") / 0x1p30,
              amount("nvidia.com/gpu") + amount("amd.com/gpu")};
  usage.hourly_price = usage.cpu * rates.vcpu + usage.memory_gb * rates.gb + usage.gpus * rates.gpu;
  return usage;
}

double HourlyPrice(const PodRequests& pod, const PodRates& rates) {
  return UsageOf(EffectiveRequests(pod), rates).hourly_price;
}

}  // namespace provider
