// What machines and pods cost, in the price list's currency per hour. Pure functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "provider/kube/quantity.h"
#include "provider/pools/description.h"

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
  double preemptible_factor = 1;
  PodRates pods;
};

absl::StatusOr<double> HourlyPrice(const PoolDescription& pool, const PriceList& prices);

struct PodRequests {
  struct InitContainer {
    Resources requests;
    // Keeps running beside all that start after it.
    bool sidecar = false;
  };
  std::vector<Resources> containers;
  std::vector<InitContainer> init_containers;
  Resources overhead;
  // The Pod's own requests, which replace its containers'.
  Resources whole;
};

// Follows the effective requests, as the scheduler computes them.
double HourlyPrice(const PodRequests& pod, const PodRates& rates);

}  // namespace provider
