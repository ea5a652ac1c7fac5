// Reads pods from the API server's JSON. Replicas share their rules and labels, which is what keeps
// a large cluster's pods small. Not thread-safe.
#pragma once

#include <memory>
#include <set>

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
  template <typename T>
  class Interner {
   public:
    std::shared_ptr<const T> Intern(T value);

   private:
    struct ByValue {
      using is_transparent = void;
      bool operator()(const auto& a, const auto& b) const { return *a < *b; }
    };
    std::set<std::shared_ptr<const T>, ByValue> values_;
    // Those that nobody uses are dropped when there are this many.
    size_t sweep_at_ = 0;
  };

  Interner<PodRules> rules_;
  Interner<Labels> labels_;
};

}  // namespace provider
