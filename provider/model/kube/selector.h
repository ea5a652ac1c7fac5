// Kubernetes' label selectors, node selector terms and tolerations. Value types and pure functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "provider/model/kube/labels.h"

namespace provider {

struct Requirement {
  std::string key;
  // In, NotIn, Exists, DoesNotExist, Gt or Lt.
  std::string op;
  std::vector<std::string> values;

  bool MetBy(LabelView labels) const;
  std::string Format() const;

  auto operator<=>(const Requirement&) const = default;
};

// An object must meet them all. An absent selector matches nothing, and an empty one everything.
using LabelSelector = std::optional<std::vector<Requirement>>;

bool Matches(const LabelSelector& selector, const Labels& labels);

// A node must meet all the requirements of any one term. A term without any matches no node.
using SelectorTerm = std::vector<Requirement>;
using NodeSelector = std::vector<SelectorTerm>;

bool Matches(const NodeSelector& selector, LabelView labels);
// Empty if the labels match. Otherwise what each term misses, and what the node has instead.
std::string Mismatch(const NodeSelector& selector, const Labels& labels);

struct Toleration {
  std::string key;
  std::string op;
  std::string value;
  std::string effect;

  bool Tolerates(const Taints::value_type& taint) const;

  auto operator<=>(const Toleration&) const = default;
};

// Whether the taint leaves a node open to a pod with those tolerations.
bool Admits(const Taints::value_type& taint, const std::vector<Toleration>& tolerations);

Selections SelectionsOf(const Labels& node_selector, const std::optional<NodeSelector>& affinity);

}  // namespace provider
