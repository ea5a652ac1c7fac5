#include "provider/model/cluster_state.h"

#include "provider/model/kube/pod_requests.h"

namespace provider {

Pod Pod::From(const base::Json& json) {
  const auto amounts_in = [](const base::Json& map) { return ParseAmounts(map.StringMap()); };
  return {json["spec"]["nodeName"].String(), EffectiveRequestsIn(json["spec"], amounts_in)};
}

}  // namespace provider
