#include "provider/model/kube/pod_requests.h"

#include "provider/model/kube/labels.h"

namespace provider {

Resources EffectiveRequests(const PodRequests& pod) {
  Resources running;
  Resources starting;
  for (const PodRequests::InitContainer& init : pod.init_containers) {
    for (const auto& [name, amount] : init.requests)
      starting[name] = std::max(starting[name], running[name] + amount);
    if (init.sidecar) AddTo(running, init.requests);
  }
  for (const Resources& container : pod.containers) AddTo(running, container);
  for (const auto& [name, amount] : starting) running[name] = std::max(running[name], amount);
  Overlay(running, pod.whole);
  AddTo(running, pod.overhead);
  return running;
}

}  // namespace provider
