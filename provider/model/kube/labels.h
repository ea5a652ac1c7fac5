// Labels and taints, and Kubernetes' rules for their text. Value types and pure functions.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/interned_map.h"

namespace provider {

using Labels = std::map<std::string, std::string>;

// Borrows the labels of a Node, a template or a pod.
class LabelView {
 public:
  // NOLINTBEGIN(google-explicit-constructor): as a string_view's.
  LabelView(const Labels& labels) : plain_(&labels) {}
  LabelView(const base::InternedMap& labels) : interned_(&labels) {}
  // NOLINTEND(google-explicit-constructor)

  // Null if the key is absent.
  const std::string* Find(const std::string& key) const {
    const auto in = [&](const auto& labels) {
      const auto found = labels.find(key);
      return found == labels.end() ? nullptr : &found->second;
    };
    return plain_ != nullptr ? in(*plain_) : in(*interned_);
  }

 private:
  const Labels* plain_ = nullptr;
  const base::InternedMap* interned_ = nullptr;
};

// Values by key and effect, since a Node has at most one taint for each such pair.
using Taints = std::map<std::pair<std::string, std::string>, std::string>;

// The labels that pods ask of a node, by selector or by required affinity. The value is empty where
// they name a key without a value to have.
using Selections = std::vector<std::pair<std::string, std::string>>;

bool Selects(const Selections& selections, const Labels::value_type& label);

// Of one requirement of a node affinity.
void AddSelections(const std::string& key, const std::string& op,
                   const std::vector<std::string>& values, Selections& selections);

// A label's key, a taint's key or a resource's name.
absl::Status CheckName(absl::string_view name);
absl::Status CheckLabel(absl::string_view key, absl::string_view value);

// The entries of a comma-separated list, trimmed, without empty ones.
std::vector<std::string> SplitList(absl::string_view text);
// "k=v,k=v", whatever the keys and values.
absl::StatusOr<std::map<std::string, std::string>> ParsePairs(absl::string_view text);
absl::StatusOr<Labels> ParseLabels(absl::string_view text);
// "key=value:Effect,key:Effect"
absl::StatusOr<Taints> ParseTaints(absl::string_view text);

// As ParseTaints reads it.
std::string FormatTaint(const Taints::value_type& taint);

// Adds the entries of `over` to `base`, replacing those with the same key.
template <typename Map>
void Overlay(Map& base, const Map& over) {
  for (const auto& [key, value] : over) base.insert_or_assign(key, value);
}

// Keeps the entries of `base` that `other` has too, with the same value.
template <typename Map>
void KeepEqual(Map& base, const Map& other) {
  std::erase_if(base, [&](const auto& entry) {
    return !other.contains(entry.first) || other.at(entry.first) != entry.second;
  });
}

}  // namespace provider
