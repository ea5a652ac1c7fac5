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

// The same, from a pod's `spec` in YAML or JSON. `amounts_in` reads a map of quantities.
template <typename Document, typename ReadAmounts>
Resources EffectiveRequestsIn(const Document& spec, ReadAmounts amounts_in) {
  // The API server takes a limit for the request where none is given.
  const auto requests_of = [&](const Document& container) {
    Resources requests = amounts_in(container["resources"]["requests"]);
    requests.merge(amounts_in(container["resources"]["limits"]));
    return requests;
  };
  PodRequests pod{.overhead = amounts_in(spec["overhead"])};
  for (const Document& container : spec["containers"].Items())
    pod.containers.push_back(requests_of(container));
  for (const Document& init : spec["initContainers"].Items())
    pod.init_containers.push_back({requests_of(init), init["restartPolicy"].String() == "Always"});
  // The Pod's own limit stands in only where its containers ask for nothing.
  const Resources of_containers = EffectiveRequests({pod.containers, pod.init_containers});
  Resources limits = amounts_in(spec["resources"]["limits"]);
  std::erase_if(limits, [&](const auto& limit) { return of_containers.contains(limit.first); });
  pod.whole = amounts_in(spec["resources"]["requests"]);
  pod.whole.merge(limits);
  return EffectiveRequests(pod);
}

}  // namespace provider
