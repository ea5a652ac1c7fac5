#include "provider/plan/architecture.h"

#include <algorithm>

#include "provider/model/kube/well_known.h"

namespace provider {
namespace {

std::string LabelOf(const GroupView& group, const char* key) {
  const absl::StatusOr<NodeTemplate>& node = group.profile->node;
  return node.ok() && node->labels.contains(key) ? node->labels.at(key) : "";
}

}  // namespace

Labels AskedForBy(const GroupView& group, const FleetSnapshot& fleet) {
  const auto family = fleet.families.find(group.family);
  if (family == fleet.families.end() || family->second.architecture.empty()) return {};
  const std::string& usual = family->second.architecture;
  const std::string own = LabelOf(group, kArchitectureLabel);
  if (own.empty() || own == usual) return {};
  Labels labels = {{kArchitectureLabel, own},
                   {"beta.kubernetes.io/arch", own},
                   {kInstanceTypeLabel, LabelOf(group, kInstanceTypeLabel)}};
  if (std::ranges::none_of(fleet.groups, [&](const auto& other) {
        return other->family == group.family && !other->retired &&
               LabelOf(*other, kArchitectureLabel) == usual;
      }))
    labels[kFamilyLabel] = group.family;
  return labels;
}

bool CanAsk(const std::string& key) {
  return key.ends_with("/arch") || key == kInstanceTypeLabel || key == kFamilyLabel;
}

bool Asks(const Selections& pod, const Labels& asked_for_by) {
  return asked_for_by.empty() || std::ranges::any_of(asked_for_by, [&](const auto& label) {
           // To rule out some other shape is not to ask for this one.
           return label.first.ends_with("/arch")
                      ? Selects(pod, label)
                      : std::ranges::count(pod, Selections::value_type(label)) > 0;
         });
}

}  // namespace provider
