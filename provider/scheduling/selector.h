// Kubernetes' node selector terms and tolerations. Value types and pure functions.
#pragma once

#include <string>
#include <vector>

#include "provider/model/kube/labels.h"

namespace provider {

struct Requirement {
  std::string key;
  // In, NotIn, Exists, DoesNotExist, Gt or Lt.
  std::string op;
  std::vector<std::string> values;

  bool MetBy(const Labels& labels) const;
  std::string Format() const;
};

// A node must meet all the requirements of any one term. A term without any matches no node.
using SelectorTerm = std::vector<Requirement>;
using NodeSelector = std::vector<SelectorTerm>;

// Empty if the labels match. Otherwise what each term misses, and what the node has instead.
std::string Mismatch(const NodeSelector& selector, const Labels& labels);

struct Toleration {
  std::string key;
  std::string op;
  std::string value;
  std::string effect;

  bool Tolerates(const Taints::value_type& taint) const;
};

}  // namespace provider
