#include "provider/replacement/search/drain_rules.h"

#include "absl/strings/str_cat.h"

namespace provider {

DrainRules::DrainRules(const Objects<DisruptionBudget>& budgets, const AutoscalerArgs& autoscaler,
                       absl::Time wall_now)
    : autoscaler_(autoscaler), wall_now_(wall_now) {
  for (const auto& budget : budgets)
    budgets_[budget->pods.namespaces.at(0)].push_back(budget.get());
}

std::vector<const DisruptionBudget*> DrainRules::BudgetsOf(const Pod& pod) const {
  std::vector<const DisruptionBudget*> matching;
  if (const auto all = budgets_.find(pod.rules->in_namespace); all != budgets_.end())
    std::ranges::copy_if(
        all->second, std::back_inserter(matching),
        [&](const DisruptionBudget* one) { return Matches(one->pods.labels, *pod.labels); });
  return matching;
}

// In the order of the autoscaler's own rules, of which the first that has a say decides.
std::string DrainRules::RefusalOf(const Pod& pod, bool has_budget) const {
  const PodRules& rules = *pod.rules;
  if (rules.safe_to_evict == "true") return "";
  if (rules.safe_to_evict == "false" || rules.safe_to_evict == "on-completion")
    return "is annotated safe-to-evict: " + rules.safe_to_evict;
  if (rules.controller.empty()) return "has no controller";
  if (autoscaler_.skips_custom_controllers && rules.controller != "ReplicaSet" &&
      rules.controller != "StatefulSet" && rules.controller != "Job" &&
      rules.controller != "ReplicationController")
    return absl::StrCat("belongs to a ", rules.controller,
                        ", and is not annotated safe-to-evict: true");
  if (autoscaler_.skips_system_pods && rules.in_namespace == "kube-system" && !has_budget) {
    return wall_now_ - pod.created > autoscaler_.system_pod_timeout
               ? ""
               : "is a new one in kube-system, and has no disruption budget";
  }
  if (autoscaler_.skips_local_storage && !rules.local_volume.empty())
    return absl::StrCat("has the local volume ", rules.local_volume,
                        ", and is not annotated safe-to-evict: true");
  return "";
}

std::string DrainRules::ObstacleIn(const Pod& pod) const {
  const std::vector<const DisruptionBudget*> budgets = BudgetsOf(pod);
  if (const std::string refusal = RefusalOf(pod, !budgets.empty()); !refusal.empty())
    return absl::StrCat("the pod ", pod.key(), " ", refusal);
  if (budgets.size() > 1)
    return absl::StrCat("the pod ", pod.key(), " has two disruption budgets, ", budgets[0]->key,
                        " and ", budgets[1]->key, ", so Kubernetes refuses to evict it");
  if (budgets.empty() ||
      budgets[0]->allowed > (spent_.contains(budgets[0]) ? spent_.at(budgets[0]) : 0))
    return "";
  return absl::StrCat("the disruption budget ", budgets[0]->key, " allows no eviction now");
}

void DrainRules::Spend(const Pod& pod) {
  if (pod.terminating) return;
  for (const DisruptionBudget* budget : BudgetsOf(pod)) ++spent_[budget];
}

}  // namespace provider
