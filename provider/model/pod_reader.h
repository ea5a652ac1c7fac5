// Reads pods from the API server's JSON. Replicas share their rules and labels, which is what keeps
// a large cluster's pods small. Not thread-safe.
#pragma once

#include "base/interner.h"
#include "base/json.h"
#include "provider/model/pod.h"

namespace provider {

LabelSelector LabelSelectorIn(const base::Json& selector);
// Of an object with nodeSelectorTerms. Empty if that is absent.
std::optional<NodeSelector> NodeSelectorIn(const base::Json& required);
// `pod` has a pod's metadata and spec, as a template does too.
PodRules PodRulesIn(const base::Json& pod, const std::string& in_namespace);

class PodReader {
 public:
  Pod operator()(const base::Json& json);

 private:
  base::Interner<PodRules> rules_;
  base::Interner<Labels> labels_;
};

}  // namespace provider
