// What machines and pods cost, in the price list's currency per hour. Pure functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/model/description.h"
#include "provider/model/kube/pod_requests.h"
#include "provider/model/usage.h"

namespace provider {

struct ShapeRates {
  double ocpu = 0;
  double gb = 0;
  double gpu = 0;
  double nvme_tb = 0;
};

struct PodRates {
  double vcpu = 0;
  double gb = 0;
  double gpu = 0;
};

struct PriceList {
  // By shape or series.
  std::map<std::string, ShapeRates> shapes;
  // Why a catalogued shape has no rates.
  std::map<std::string, std::string> unpriced;
  double preemptible_factor = 1;
  double boot_volume_gb_month = 0;
  PodRates pods;
};

// As Oracle's price list counts a month.
inline constexpr double kHoursPerMonth = 744;

absl::StatusOr<double> HourlyPrice(const MachineType& machine, const PriceList& prices);
absl::StatusOr<double> HourlyPrice(const PoolDescription& pool, const PriceList& prices);

double BootVolumePrice(const PoolDescription& pool, const PriceList& prices);
Usage UsageOf(const ocisdk::MachineShape& shape, const absl::StatusOr<double>& hourly_price);

// What a pod requests, or a node offers, with what that is worth.
Usage UsageOf(const Resources& amounts, const PodRates& rates);
double HourlyPrice(const PodRequests& pod, const PodRates& rates);

}  // namespace provider
