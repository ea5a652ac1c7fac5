// What a pod asks for. Value type and pure function.
#pragma once

#include <vector>

#include "provider/model/kube/quantity.h"

namespace provider {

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

// What the scheduler sets aside for the pod.
Resources EffectiveRequests(const PodRequests& pod);

}  // namespace provider
