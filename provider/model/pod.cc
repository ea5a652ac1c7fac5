#include "provider/model/pod.h"

#include <algorithm>

namespace provider {

bool NodeRules::Selects(LabelView labels) const {
  const auto has = [&](const auto& label) {
    const std::string* value = labels.Find(label.first);
    return value != nullptr && *value == label.second;
  };
  return std::ranges::all_of(selector, has) && (!affinity || Matches(*affinity, labels));
}

bool NodeRules::Tolerates(const Taints& taints) const {
  return std::ranges::all_of(taints, [&](const auto& taint) { return Admits(taint, tolerations); });
}

bool PodSelector::Selects(const std::string& pod_namespace, const Labels& pod_labels) const {
  return (namespaces.empty() || std::ranges::count(namespaces, pod_namespace) > 0) &&
         Matches(labels, pod_labels);
}

bool HostPort::Conflicts(const HostPort& other) const {
  return port == other.port && protocol == other.protocol &&
         (address.empty() || other.address.empty() || address == other.address);
}

}  // namespace provider
