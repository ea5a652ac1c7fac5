#include "provider/inspect/template_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "provider/inspect/check.h"
#include "provider/inspect/node_gaps.h"
#include "provider/inspect/render.h"

namespace provider {
namespace {

using base::JsonText;

absl::StatusOr<const PoolStatus*> FindPool(const FleetStatus& fleet, const std::string& wanted) {
  std::vector<const PoolStatus*> found;
  std::vector<std::string> names;
  for (const PoolStatus& pool : fleet.pools) {
    if (pool.id.str() == wanted || (pool.view && pool.summary.name == wanted))
      found.push_back(&pool);
    names.push_back(pool.view ? pool.view->name : pool.id.str() + " (unreadable)");
  }
  const std::string quoted = absl::StrCat("\"", base::Printable(wanted), "\"");
  if (found.size() > 1)
    return absl::InvalidArgumentError("several pools are named " + quoted + "; give the OCID");
  if (found.empty()) {
    return absl::NotFoundError(
        absl::StrCat("no pool is named ", quoted, "; there are: ",
                     names.empty() ? "none (try the check command)" : absl::StrJoin(names, ", ")));
  }
  const PoolStatus& pool = *found[0];
  if (pool.view && !pool.view->gone && pool.view->profile->node.ok()) return &pool;
  return absl::FailedPreconditionError(absl::StrCat(quoted, ": ", ProblemsOf(pool).at(0)));
}

JsonText AmountsJson(const Resources& resources) {
  std::map<std::string, std::string> amounts;
  for (const auto& [name, amount] : resources) amounts[name] = amount.Format(name);
  return amounts;
}

JsonText NodeJson(const GroupId& pool, const NodeTemplate& node) {
  std::vector<JsonText> taints;
  for (const auto& [key, value] : node.taints) {
    taints.push_back(
        JsonText::Object({{"key", key.first}, {"value", value}, {"effect", key.second}}));
  }
  const std::vector<JsonText> conditions(1,
                                         JsonText::Object({{"type", "Ready"}, {"status", "True"}}));
  return JsonText::Object(
      {{"apiVersion", "v1"},
       {"kind", "Node"},
       {"metadata", JsonText::Object({{"name", kTemplateNamePrefix + pool.str()},
                                      {"labels", node.labels},
                                      {"annotations", node.annotations}})},
       {"spec", JsonText::Object({{"taints", taints}})},
       {"status", JsonText::Object({{"capacity", AmountsJson(node.capacity)},
                                    {"allocatable", AmountsJson(node.allocatable)},
                                    {"conditions", conditions}})}});
}

Report OriginsReport(const NodeTemplate& node, const TemplateOrigins& origins) {
  std::vector<Row> rows = {{"PART", "KEY", "VALUE", "FROM"}};
  std::vector<JsonText> entries;
  const auto add = [&](const char* part, const std::string& key, const std::string& value,
                       const std::string& origin) {
    rows.push_back({part, key, value, origin});
    entries.push_back(
        JsonText::Object({{"part", part}, {"key", key}, {"value", value}, {"from", origin}}));
  };
  for (const auto& [name, amount] : node.capacity)
    add("capacity", name, amount.Format(name), origins.capacity.at(name));
  for (const auto& [name, amount] : node.allocatable)
    add("allocatable", name, amount.Format(name), origins.allocatable.at(name));
  for (const auto& [key, value] : node.labels) add("label", key, value, origins.labels.at(key));
  for (const auto& [key, value] : node.taints)
    add("taint", key.first + ":" + key.second, value, origins.taints.at(key));
  return {Table(rows), entries};
}

// As the YAML file takes it. Empty if there is nothing to set.
std::optional<JsonText> OverrideJson(const GroupId& pool, const PoolSettings& correction) {
  std::vector<std::string> taints;
  for (const auto& taint : correction.taints) taints.push_back(FormatTaint(taint));
  JsonText::Members rule = {{ocisdk::OcidType(pool.str()).empty() ? "name" : "ocid", pool.str()}};
  if (!correction.allocatable.empty())
    rule.emplace_back("allocatable", AmountsJson(correction.allocatable));
  if (!correction.labels.empty()) rule.emplace_back("labels", correction.labels);
  if (!taints.empty()) rule.emplace_back("taints", taints);
  if (rule.size() == 1) return std::nullopt;
  return JsonText::Object({{"pools", std::vector<JsonText>(1, JsonText::Object(rule))}});
}

Report ComparisonReport(const GroupId& pool, const Comparison& comparison) {
  std::vector<Row> rows = {{"PART", "KEY", "TEMPLATE", "EVERY REAL NODE"}};
  std::vector<JsonText> gaps;
  for (const Gap& gap : comparison.gaps) {
    rows.push_back({gap.part, gap.key, gap.promised.value_or("(absent)"),
                    gap.real.value_or("(absent, or not the same)")});
    gaps.push_back(JsonText::Object(
        {{"part", gap.part}, {"key", gap.key}, {"template", gap.promised}, {"real", gap.real}}));
  }
  const std::optional<JsonText> correction = OverrideJson(pool, comparison.correction);
  std::string text = "The pool has no Ready Node to compare with.\n";
  if (comparison.nodes > 0) {
    text =
        absl::StrCat("Compared with ", comparison.nodes,
                     " Ready Node(s):", gaps.empty() ? " no difference.\n" : "\n\n" + Table(rows));
  }
  if (correction)
    absl::StrAppend(&text, "\nTo close the gap, add this to the --config file:\n\n",
                    AsYaml(*correction));
  return {text, JsonText::Object(
                    {{"nodes", comparison.nodes}, {"gaps", gaps}, {"override", correction}})};
}

}  // namespace

absl::StatusOr<Report> TemplateReport(const Survey& survey, const std::string& pool, bool explain) {
  ASSIGN_OR_RETURN(const PoolStatus* status, FindPool(survey.fleet, pool));
  const GroupId& id = status->id;
  const PoolProfile& profile = *status->view->profile;
  const JsonText node = NodeJson(id, *profile.node);
  if (!explain) return Report{AsYaml(node), node};

  const Report origins = OriginsReport(
      *profile.node,
      ExplainTemplate(status->summary, *status->description, *survey.config,
                      LearntFor(status->summary, *status->description, survey.learnt)));
  Report comparison{
      "Give --kubeconfig or --in-cluster to compare this with the pool's real Nodes.\n"};
  if (survey.cluster) {
    RETURN_IF_ERROR(base::WithContext(survey.cluster->status(), "listing Nodes"));
    const auto& nodes = survey.cluster->value().nodes;
    comparison = ComparisonReport(
        id, CompareWithNodes(*profile.node, nodes.contains(id) ? nodes.at(id) : std::vector<Node>(),
                             survey.config->settings.startup_taints));
    if (const int outdated = status->view->CountOutdated(); outdated > 0) {
      comparison.text =
          absl::StrCat("Left out: ", outdated,
                       " machine(s) launched before the pool last changed.\n", comparison.text);
    }
  }
  std::string text = origins.text + "\n";
  for (const std::string& warning : profile.ErrorsAndWarnings())
    absl::StrAppend(&text, "Warning: ", base::Printable(warning, 2000), "\n\n");
  return Report{text + comparison.text, JsonText::Object({{"node", node},
                                                          {"origins", origins.json},
                                                          {"warnings", profile.ErrorsAndWarnings()},
                                                          {"comparison", comparison.json}})};
}

}  // namespace provider
