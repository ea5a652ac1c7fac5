#include "provider/model/kube/selector.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace provider {

bool Requirement::MetBy(LabelView labels) const {
  const std::string* value = labels.Find(key);
  if (value == nullptr) return op == "NotIn" || op == "DoesNotExist";
  if (op == "In" || op == "NotIn") return (std::ranges::count(values, *value) > 0) == (op == "In");
  int64_t actual = 0;
  int64_t bound = 0;
  if (values.size() == 1 && absl::SimpleAtoi(*value, &actual) &&
      absl::SimpleAtoi(values[0], &bound)) {
    if (op == "Gt") return actual > bound;
    if (op == "Lt") return actual < bound;
  }
  return op == "Exists";
}

std::string Requirement::Format() const {
  if (op == "In" && values.size() == 1) return absl::StrCat(key, "=", values[0]);
  return absl::StrCat(key, " ", op, values.empty() ? "" : " (" + absl::StrJoin(values, ", ") + ")");
}

bool Matches(const LabelSelector& selector, const Labels& labels) {
  return selector &&
         std::ranges::all_of(*selector, [&](const Requirement& one) { return one.MetBy(labels); });
}

bool Matches(const NodeSelector& selector, LabelView labels) {
  const auto met = [&](const Requirement& one) { return one.MetBy(labels); };
  return std::ranges::any_of(selector, [&](const SelectorTerm& term) {
    return !term.empty() && std::ranges::all_of(term, met);
  });
}

std::string Mismatch(const NodeSelector& selector, const Labels& labels) {
  std::vector<std::string> terms;
  for (const SelectorTerm& term : selector) {
    std::vector<std::string> missed;
    for (const Requirement& requirement : term) {
      if (requirement.MetBy(labels)) continue;
      const auto found = labels.find(requirement.key);
      missed.push_back(
          absl::StrCat(requirement.Format(), ", and the node has ",
                       found == labels.end() ? "no such label" : "\"" + found->second + "\""));
    }
    if (missed.empty() && !term.empty()) return "";
    terms.push_back(term.empty() ? "an empty term, which no node meets"
                                 : absl::StrJoin(missed, "; and "));
  }
  return terms.empty() ? "no term, which no node meets" : absl::StrJoin(terms, "; or ");
}

bool Toleration::Tolerates(const Taints::value_type& taint) const {
  return (effect.empty() || effect == taint.first.second) &&
         (key.empty() || key == taint.first.first) &&
         (op == "Exists" || ((op.empty() || op == "Equal") && value == taint.second));
}

bool Admits(const Taints::value_type& taint, const std::vector<Toleration>& tolerations) {
  return taint.first.second == "PreferNoSchedule" ||
         std::ranges::any_of(tolerations,
                             [&](const Toleration& one) { return one.Tolerates(taint); });
}

Selections SelectionsOf(const Labels& node_selector, const std::optional<NodeSelector>& affinity) {
  Selections selected(node_selector.begin(), node_selector.end());
  for (const SelectorTerm& term : affinity.value_or(NodeSelector())) {
    for (const Requirement& one : term) AddSelections(one.key, one.op, one.values, selected);
  }
  return selected;
}

}  // namespace provider
