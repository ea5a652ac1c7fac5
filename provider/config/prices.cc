#include "provider/config/prices.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace provider {
namespace {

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

double HourlyPrice(const PodRequests& pod, const PodRates& rates) {
  const Resources requests = EffectiveRequests(pod);
  const auto amount = [&](const char* name) { return AmountOf(requests, name).value(); };
  return amount("cpu") * rates.vcpu + amount("memory") / 0x1p30 * rates.gb +
         (amount("nvidia.com/gpu") + amount("amd.com/gpu")) * rates.gpu;
}

}  // namespace provider
