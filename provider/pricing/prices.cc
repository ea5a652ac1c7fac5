#include "provider/pricing/prices.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace provider {
namespace {

double EffectiveRequest(const PodRequests& pod, const std::string& resource) {
  const auto amount = [&](const Resources& requests) {
    return requests.contains(resource) ? requests.at(resource).value() : 0;
  };
  double running = 0;
  double starting = 0;
  for (const PodRequests::InitContainer& init : pod.init_containers) {
    starting = std::max(starting, running + amount(init.requests));
    if (init.sidecar) running += amount(init.requests);
  }
  for (const Resources& container : pod.containers) running += amount(container);
  const double own = pod.whole.contains(resource) ? amount(pod.whole) : std::max(starting, running);
  return own + amount(pod.overhead);
}

}  // namespace

absl::StatusOr<double> HourlyPrice(const PoolDescription& pool, const PriceList& prices) {
  const cache::MachineShape& shape = pool.shape;
  const ShapeRates* rates = cache::FindForShape(prices.shapes, shape.name);
  const bool mixed = pool.several_shapes || pool.several_sizes;
  if (rates == nullptr || mixed) {
    return absl::FailedPreconditionError(absl::StrCat(
        "no price is known for ",
        mixed ? "a mix of shapes or sizes" : ocisdk::Printable(shape.name),
        "; give the pool an hourlyPrice in --config, or add the shape's rates with --catalog"));
  }
  const std::string& baseline = pool.shape_config.baseline;
  const double billed = baseline == "BASELINE_1_8" ? 0.125 : baseline == "BASELINE_1_2" ? 0.5 : 1;
  const double on_demand = shape.ocpus * billed * rates->ocpu + shape.memory_gb * rates->gb +
                           shape.gpus * rates->gpu + shape.local_disks_gb / 1000 * rates->nvme_tb;
  return on_demand * (pool.AllPreemptible() ? prices.preemptible_factor : 1);
}

double HourlyPrice(const PodRequests& pod, const PodRates& rates) {
  return EffectiveRequest(pod, "cpu") * rates.vcpu +
         EffectiveRequest(pod, "memory") / 0x1p30 * rates.gb +
         (EffectiveRequest(pod, "nvidia.com/gpu") + EffectiveRequest(pod, "amd.com/gpu")) *
             rates.gpu;
}

}  // namespace provider
